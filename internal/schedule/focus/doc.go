// Package focus steers a crawl towards a topic. A [Topic] scores pages and notes the
// features on their links; a [Model] learns, from the pages that those links led to, what
// each of them is worth; [Trails] group the folders that link to each other, and a [Profile]
// says whether a trail has all of the keywords; an [Extractor] turns example pages into keywords.
package focus
