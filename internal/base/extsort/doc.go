// Package extsort sorts more byte strings than fit in memory.
package extsort
