// Package textfile reads the text files that people write: configs, seed lists,
// blocklists, tables of weights and example pages.
//
// [Read] turns a file into text. A list is then cut into rows (rows.go), its first rows
// show its separator, header and column of entries (table.go), and the caller's parser
// reads each entry (list.go). Only comments, titles and headers are passed over, and a
// row that could be an entry is never taken for one of those. JSON is read by json.go.
package textfile
