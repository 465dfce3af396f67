package dataset

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/hosts"
)

//go:embed card.md.tmpl
var cardTemplate string

// writeCard writes the README.md by which Hugging Face finds and describes the shards.
// It comes before them, for a hook to upload. A user may edit it between runs. Another
// dataset's card is replaced only while no shard is beside it; any other file, never.
func (j Job) writeCard() error {
	id := strings.Map(func(c rune) rune { // a file name may hold what YAML or Markdown would act on
		if c == '-' || c == '.' || unicode.IsLetter(c) || unicode.IsDigit(c) {
			return c
		}
		return '-'
	}, cmp.Or(j.Source.Release.ID, "a-sidecrawl-crawl"))
	var card bytes.Buffer
	err := template.Must(template.New("card").Parse(cardTemplate)).Execute(&card, struct {
		hosts.Source
		ID            string
		IsCommonCrawl bool
	}{j.Source, id, strings.HasPrefix(id, "cc-main-") || len(j.Source.Crawls) > 0})
	if err != nil {
		return err
	}
	path := filepath.Join(j.OutDir, "README.md")
	before, err := os.ReadFile(path)
	if err == nil {
		// The last line says what the dataset holds.
		lines := bytes.Split(bytes.TrimSpace(card.Bytes()), []byte("\n"))
		if bytes.Contains(before, lines[len(lines)-1]) {
			return nil
		}
		hasShards := slices.ContainsFunc(Prefixes(), func(prefix string) bool { return exists(j.shardPath(prefix)) })
		if hasShards || !bytes.Contains(before, []byte("<!-- sidecrawl dataset:")) {
			return fmt.Errorf("%s is not the card of this dataset; move it away, or name another output folder", path)
		}
	}
	return atomicfile.WriteBytes(path, card.Bytes())
}
