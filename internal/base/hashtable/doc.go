// Package hashtable maps 64-bit hashes to 32-bit values in 15 to 19 bytes each,
// without pointers for the garbage collector to follow.
package hashtable
