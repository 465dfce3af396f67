// Package focus steers a crawl towards a topic. A [Topic] scores pages and notes the
// cues on their links; a [Model] learns, from the pages that those links led to, what
// each cue is worth; a [Glossary] turns example pages into keywords.
package focus
