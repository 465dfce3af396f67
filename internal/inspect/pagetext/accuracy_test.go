package pagetext

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// The pages and their labels are those of Scrapinghub's article extraction benchmark, and so is the score.
func TestMainContentOfRealPages(t *testing.T) {
	dir := testkit.Shared(t, "pages")
	var truth map[string]struct{ ArticleBody string }
	if err := json.Unmarshal(testkit.Must(os.ReadFile(filepath.Join(dir, "ground-truth.json"))), &truth); err != nil {
		t.Fatal(err)
	}
	var precision, recall float64
	for name, label := range truth {
		packed := testkit.Must(os.ReadFile(filepath.Join(dir, name+".html.gz")))
		body := testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(strings.NewReader(string(packed))))))
		found := shingles(Extract(response("text/html; charset=utf-8", string(body)), Main).Text)
		wanted := shingles(label.ArticleBody)
		precision += shareWithin(found, wanted) / float64(len(truth))
		recall += shareWithin(wanted, found) / float64(len(truth))
	}
	f1 := 2 * precision * recall / (precision + recall)
	t.Logf("%d pages: precision %.3f, recall %.3f, F1 %.3f", len(truth), precision, recall, f1)
	if !(f1 >= 0.95) {
		t.Errorf("F1 is %.3f, below 0.95", f1)
	}
}

func shingles(text string) map[string]int {
	words := regexp.MustCompile(`[\pL\pN_]+`).FindAllString(text, -1)
	counts := map[string]int{}
	for i := 0; i+4 <= len(words); i++ {
		counts[strings.Join(words[i:i+4], " ")]++
	}
	return counts
}

// shareWithin returns the share of a's shingles that b has too.
func shareWithin(a, b map[string]int) float64 {
	var shared, all int
	for shingle, count := range a {
		shared += min(count, b[shingle])
		all += count
	}
	return float64(shared) / float64(max(all, 1))
}
