package release

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
)

const ranksSuffix = "-ranks.txt.gz"

// Rank is one row of a rank table.
type Rank struct {
	HarmonicPos int64
	Harmonic    float64
	PageRankPos int64
	PageRank    float64
	Name        string // reversed: com.example.www
	Hosts       int64  // of a domain; 0 in a host table
}

// Ranks calls use for each row, best harmonic centrality first.
func (r *Release) Ranks(ctx context.Context, level Level, use func(Rank) error) error {
	location, _, err := r.Find(ctx, level, ranksSuffix)
	if err == nil {
		_, err = r.announce(ctx, level, "ranks", []string{location})
	}
	if err != nil {
		return err
	}
	return r.scanRanks(ctx, level, use)
}

// RanksVersion returns where a rank table is, and a text that changes when the table
// does. A published table is taken to change only with its size.
func (r *Release) RanksVersion(ctx context.Context, level Level) (location, version string, err error) {
	location, size, err := r.Find(ctx, level, ranksSuffix)
	if err != nil || download.IsURL(location) {
		return location, strconv.FormatInt(size, 10), err
	}
	info, err := os.Stat(location)
	if err != nil {
		return "", "", err
	}
	location, err = filepath.Abs(location)
	return location, fmt.Sprintf("%d-%d", size, info.ModTime().UnixNano()), err
}

func (r *Release) scanRanks(ctx context.Context, level Level, use func(Rank) error) error {
	file, location, err := r.File(ctx, level, ranksSuffix)
	if err != nil {
		return err
	}
	isEmpty := true
	err = r.servers.scan(file, location, func(line []byte) error {
		if bytes.IndexByte(line, '\r') >= 0 { // or the whole table would pass for its header
			return damaged("the lines end in CR alone; save the table with LF or CRLF")
		}
		isEmpty = false
		if line[0] == '#' {
			return nil
		}
		rank, ok := parseRank(string(line))
		if !ok {
			return damaged("%.80q is not a row of a rank table: harmonicc_pos, harmonicc_val, pr_pos, pr_val and host_rev, with tabs between", line)
		}
		return use(rank)
	})
	if err == nil && isEmpty {
		r.servers.Client.Forget(location)
		return fmt.Errorf("%s is empty: even a table of no rows has its header", location)
	}
	return UnlessStopped(err)
}

func parseRank(line string) (r Rank, ok bool) {
	var fields [6]string
	for i := range fields {
		fields[i], line, _ = strings.Cut(line, "\t")
	}
	var errs [5]error
	r.HarmonicPos, errs[0] = strconv.ParseInt(fields[0], 10, 64)
	r.Harmonic, errs[1] = strconv.ParseFloat(fields[1], 64)
	r.PageRankPos, errs[2] = strconv.ParseInt(fields[2], 10, 64)
	r.PageRank, errs[3] = strconv.ParseFloat(fields[3], 64)
	r.Hosts, errs[4] = strconv.ParseInt(cmp.Or(fields[5], "0"), 10, 64)
	r.Name = fields[4]
	isFinite := math.Abs(r.Harmonic+r.PageRank) <= math.MaxFloat64
	return r, isFinite && errors.Join(errs[:]...) == nil && r.Name != "" && !strings.Contains(r.Name, "\x00") && r.HarmonicPos > 0 && r.PageRankPos > 0
}
