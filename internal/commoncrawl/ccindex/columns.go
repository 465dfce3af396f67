package ccindex

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/sidecrawl/sidecrawl/internal/base/progress"
)

// The columns that a tally reads. The first four are in every crawl's index.
const (
	hostColumn     = "url_host_name"
	statusColumn   = "fetch_status"
	timeColumn     = "fetch_time"
	lengthColumn   = "warc_record_length"
	mimeColumn     = "content_mime_detected"
	languageColumn = "content_languages"
)

func checkColumns(schema *parquet.Schema) error {
	text := []parquet.Kind{parquet.ByteArray}
	integer := []parquet.Kind{parquet.Int32}
	for _, column := range []struct {
		name       string
		kinds      []parquet.Kind
		isOptional bool
	}{
		{hostColumn, text, false}, {statusColumn, integer, false}, {timeColumn, []parquet.Kind{parquet.Int64, parquet.Int96}, false},
		{lengthColumn, integer, false}, {mimeColumn, text, true}, {languageColumn, text, true},
	} {
		leaf, ok := schema.Lookup(column.name)
		if !ok && !column.isOptional {
			return fmt.Errorf("there is no column %s", column.name)
		}
		if ok && !slices.Contains(column.kinds, leaf.Node.Type().Kind()) {
			return fmt.Errorf("the column %s holds %s, not %s", column.name, leaf.Node.Type().Kind(), column.kinds[0])
		}
	}
	return nil
}

func (f *file) tally(ctx context.Context, wanted filter, bar *progress.Bar, use func(string, *Tally)) error {
	for _, group := range f.groups(wanted) {
		hosts, owners, err := f.readHosts(ctx, group, wanted)
		if err == nil && len(hosts) > 0 {
			err = f.readCaptures(ctx, group, owners)
		}
		if err != nil {
			return err
		}
		for host, t := range hosts {
			use(host, t)
		}
		bar.Add(f.cost(group))
	}
	return nil
}

// readHosts starts a tally for each wanted host, and says which tally each row
// belongs to, if any.
func (f *file) readHosts(ctx context.Context, group parquet.RowGroup, wanted filter) (hosts map[string]*Tally, owners []*Tally, err error) {
	hosts = map[string]*Tally{}
	owners = make([]*Tally, group.NumRows())
	var previous []byte // rows of a host mostly lie together
	var t *Tally
	err = f.values(ctx, group, hostColumn, func(row int, v parquet.Value) {
		if host := v.ByteArray(); !bytes.Equal(host, previous) {
			previous = append(previous[:0], host...)
			t = hosts[string(host)]
			if t == nil && wanted.wants(host) {
				t = &Tally{First: math.MaxInt64}
				hosts[string(host)] = t
			}
		}
		owners[row] = t
		if t != nil {
			t.Captures++
		}
	})
	return hosts, owners, err
}

func (f *file) readCaptures(ctx context.Context, group parquet.RowGroup, owners []*Tally) (err error) {
	read := func(column string, rows []*Tally, add func(row int, t *Tally, v parquet.Value)) {
		if err == nil {
			err = f.values(ctx, group, column, func(row int, v parquet.Value) {
				if rows[row] != nil {
					add(row, rows[row], v)
				}
			})
		}
	}
	successes := make([]*Tally, len(owners))
	anySuccess := false
	read(statusColumn, owners, func(row int, t *Tally, v parquet.Value) {
		if class := v.Int32() / 100; class >= 2 && class <= 5 {
			t.Classes[class-2]++
			if class == 2 {
				successes[row], anySuccess = t, true
			}
		}
	})
	milliseconds := timeReader(f.chunk(group, timeColumn).Type())
	read(timeColumn, owners, func(_ int, t *Tally, v parquet.Value) {
		at := milliseconds(v)
		t.First, t.Last = min(t.First, at), max(t.Last, at)
	})
	if anySuccess {
		read(mimeColumn, successes, func(_ int, t *Tally, v parquet.Value) { t.MIME.add(v.ByteArray(), 1) })
		read(languageColumn, successes, func(_ int, t *Tally, v parquet.Value) {
			main, _, _ := bytes.Cut(v.ByteArray(), []byte(",")) // the list is in order of share
			t.Languages.add(main, 1)
		})
	}
	read(lengthColumn, owners, func(_ int, t *Tally, v parquet.Value) { t.Bytes += int64(v.Int32()) })
	return err
}

// timeReader returns the conversion of a column's values to Unix milliseconds.
func timeReader(column parquet.Type) func(parquet.Value) int64 {
	if column.Kind() == parquet.Int96 { // Spark's default: nanoseconds, then a Julian day
		const unixEpochDay = 2440588
		return func(v parquet.Value) int64 {
			words := v.Int96()
			return (int64(words[2])-unixEpochDay)*(24*time.Hour).Milliseconds() + time.Duration(int64(words[1])<<32|int64(words[0])).Milliseconds()
		}
	}
	unit := time.Millisecond
	if logical := column.LogicalType(); logical != nil {
		if timestamp, ok := logical.Value.(*format.TimestampType); ok {
			unit = timestamp.Unit.Value.Duration()
		}
	}
	return func(v parquet.Value) int64 { return v.Int64() / int64(time.Millisecond/unit) }
}
