package dashboard

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
)

// metrics serves the overview to Prometheus. Counters come from the journal, so they
// go on across restarts. No label holds crawled text, which keeps the series few.
func metrics(client *api.Client) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		overview, err := client.Overview(r.Context())
		if err != nil {
			http.Error(w, err.Error(), api.StatusCode(err))
			return
		}
		registry := prometheus.NewRegistry()
		registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { collect(out, overview) }))
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	}
}

func collect(out series, o api.Overview) {
	const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue
	out.add(counter, "pages_total", "Distinct pages answered.", float64(o.Pages))
	out.add(counter, "requests_total", "Requests sent.", float64(o.Requests))
	out.add(counter, "received_bytes_total", "Bytes received, headers included.", float64(o.Bytes))
	out.add(counter, "archived_bytes_total", "Bytes of WARC written.", float64(o.Archived))
	out.add(counter, "links_total", "Links recorded.", float64(o.Links))
	out.add(counter, "duplicates_total", "Responses stored as revisit records.", float64(o.Duplicates))
	out.add(counter, "near_duplicates_total", "Pages marked as having nearly the text of an earlier one.", float64(o.NearDuplicates+o.WithdrawnMarks))
	out.add(counter, "withdrawn_marks_total", "Of those, the ones that more of their site has shown to differ.", float64(o.WithdrawnMarks))
	out.add(counter, "traps_total", "Patterns of URLs stopped.", float64(o.Traps))
	out.add(counter, "mirrors_total", "Hosts found to copy another.", float64(o.Mirrors))
	out.add(counter, "discovered_urls_total", "URLs that have been queued.", float64(o.Discovered))
	out.add(counter, "elapsed_seconds_total", "Time spent running.", o.ElapsedSeconds)
	addEach(out, "responses_total", "Responses, by status code.", "code", o.Statuses)
	addEach(out, "failures_total", "Attempts without a response, by cause.", "cause", o.Failures)
	addEach(out, "skipped_total", "Queued URLs that were not requested, by rule.", "rule", o.Skipped)

	out.add(gauge, "seeds", "Seeds given.", float64(o.Seeds))
	out.add(gauge, "hosts", "Hosts that have answered a page.", float64(o.Hosts))
	out.add(gauge, "active_hosts", "Hosts with something queued.", float64(o.ActiveHosts))
	out.add(gauge, "parked_hosts", "Of those, the ones that must wait longer than politeness.max_wait.", float64(o.ParkedHosts))
	out.add(gauge, "in_flight", "Requests and name look-ups under way.", float64(o.InFlight))
	out.add(gauge, "queued_urls", "URLs waiting.", float64(o.Queued))
	out.add(gauge, "remaining_seconds", "The forecast for what is queued.", o.SecondsLeft)
	out.add(gauge, "coverage_ratio", "The share of known URLs that are answered or have failed for good.", o.Coverage)
	out.add(gauge, "importance_captured_ratio", "That share, with each URL weighed by the links to it.", o.Importance)
	out.add(gauge, "freshness_ratio", "The expected share of pages that are still as last seen.", o.Freshness)
	if o.Harvest != nil {
		out.add(gauge, "harvest_ratio", "The share of pages that the crawler itself scores as on the topic.", *o.Harvest)
	}
	out.add(gauge, "state", "1 for the crawl's state.", 1, "state", o.State)
	for hop, queued := range o.QueuedByHop {
		out.add(gauge, "queued_urls_by_hop", "URLs waiting for a first visit, by hop.", float64(queued), "hop", strconv.Itoa(hop))
	}
	if o.Limit != nil {
		out.add(gauge, "limited_by", "1 for what limits a running crawl.", 1, "cause", o.Limit.Cause)
	}
}

type series chan<- prometheus.Metric

// add sends a sample, with one label's name and value or with none.
func (out series) add(kind prometheus.ValueType, name, help string, value float64, label ...string) {
	half := len(label) / 2
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc("sidecrawl_"+name, help, label[:half], nil), kind, value, label[half:]...)
}

func addEach[K comparable](out series, name, help, label string, counts map[K]int64) {
	for key, count := range counts {
		out.add(prometheus.CounterValue, name, help, float64(count), label, fmt.Sprint(key))
	}
}
