// Package budget holds a crawl to the budgets in its scope.
//
// The budgets count pages, but a page costs more than its own request. So a host is not
// even resolved until the [Account] has set a page aside for it, which it keeps through
// robots.txt and sitemaps (reserve.go). Sitemaps and feeds have an allowance of one for
// each page of a budget ([Listings]). That makes three requests a page at most, hosts
// that turn out to have none aside.
//
// Invariant: the pages fetched and those set aside never exceed max_pages.
package budget
