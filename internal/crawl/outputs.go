package crawl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/report"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// writeOutputs derives the index, the graphs and the report from the journal, unless
// they are there and it has not grown since. The caller holds the folder's lock.
func writeOutputs(dir folder.Dir, log io.Writer, always bool) error {
	file, err := journal.Open(dir.Journal())
	if err != nil {
		return err
	}
	defer file.Close()
	stamp := strconv.FormatInt(file.Size(), 10)
	if written, _ := os.ReadFile(dir.State("outputs")); !always && string(written) == stamp && allExist(dir.Index(), dir.Graph(), dir.Report()) {
		return nil
	}
	fmt.Fprintln(log, "Writing the index, the graphs and the report.")
	var history api.History
	if err := writeIndex(dir, file, &history); err != nil {
		return err
	}
	if err := graphfile.Export(context.Background(), dir); err != nil {
		return err
	}
	if err := report.Write(dir, history.Throughput()); err != nil {
		return err
	}
	return atomicfile.WriteBytes(dir.State("outputs"), []byte(stamp))
}

func allExist(paths ...string) bool {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return false
		}
	}
	return true
}

// writeIndex also fills history, which saves the report a pass over the journal.
func writeIndex(dir folder.Dir, file *journal.File, history *api.History) (err error) {
	index := archive.NewIndex(dir.State())
	defer func() { err = errors.Join(err, index.Close()) }()
	for e, err := range file.Outlines() {
		if err != nil {
			return err
		}
		history.Add(&e.Entry)
		if e.Visit != nil {
			index.AddVisit(e.Visit)
		}
	}
	return index.Save(dir.Index())
}
