// Package compare joins two graphs by name, and says what each has that the other lacks.
//
// The smaller graph is held in memory and the larger streams past it: its vertices give
// the few ids that matter, and then each of its edges is looked up or passed over. Which
// one is held changes no result. Lists, which can be of any length, are sorted on disk.
package compare
