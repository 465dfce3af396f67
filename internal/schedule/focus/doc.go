// Package focus steers a crawl towards a topic. A [Topic] scores pages and notes the
// features on their links; a [Model] learns, from the pages that those links led to, what
// each of them is worth; an [Extractor] turns example pages into keywords.
package focus
