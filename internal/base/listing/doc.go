// Package listing prints rows as a table, JSON, JSON lines, CSV or Parquet. Crawled
// text stays text in each: it cannot drive a terminal or become a spreadsheet formula.
package listing
