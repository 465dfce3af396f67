// Package hugepage asks the system to back a large table with huge pages, which spare each
// lookup a walk of the page tables. In a virtual machine that walk costs more than the lookup.
package hugepage

// Size is that of a huge page.
const Size = 2 << 20
