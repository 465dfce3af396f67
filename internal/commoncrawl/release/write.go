package release

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/deflate"
)

// WriteFile replaces path with what fill writes, as gzip if the name says so. The
// same lines always give the same bytes.
func WriteFile(path string, fill func(io.Writer) error) error {
	if !strings.HasSuffix(path, ".gz") {
		return atomicfile.Write(path, fill)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		compressed := deflate.NewStream(w)
		buffered := bufio.NewWriterSize(compressed, 64<<10)
		if err := fill(buffered); err != nil {
			return err
		}
		return errors.Join(buffered.Flush(), compressed.Close())
	})
}

// AppendVertex appends a line of a vertices file. Only a domain has hosts.
func AppendVertex(line []byte, id int64, name string, hosts int64) []byte {
	return appendName(append(strconv.AppendInt(line, id, 10), '\t'), name, hosts)
}

// AppendEdge appends a line of an edges file.
func AppendEdge(line []byte, from, to int64) []byte {
	line = append(strconv.AppendInt(line, from, 10), '\t')
	return append(strconv.AppendInt(line, to, 10), '\n')
}

// RankHeader returns the first line of a rank table, with or without a domain table's column.
func RankHeader(withHosts bool) string {
	const header = "#harmonicc_pos\t#harmonicc_val\t#pr_pos\t#pr_val\t#host_rev"
	if withHosts {
		return header + "\t#n_hosts\n"
	}
	return header + "\n"
}

// AppendRank appends a row of a rank table.
func AppendRank(line []byte, r Rank) []byte {
	line = append(strconv.AppendInt(line, r.HarmonicPos, 10), '\t')
	line = append(AppendJavaFloat(line, r.Harmonic, 32), '\t')
	line = append(strconv.AppendInt(line, r.PageRankPos, 10), '\t')
	line = append(AppendJavaFloat(line, r.PageRank, 64), '\t')
	return appendName(line, r.Name, r.Hosts)
}

func appendName(line []byte, name string, hosts int64) []byte {
	line = append(line, name...)
	if hosts > 0 {
		line = strconv.AppendInt(append(line, '\t'), hosts, 10)
	}
	return append(line, '\n')
}

// AppendJavaFloat appends a number that is not negative as Java prints it: 0.0, 12.5, 2.9799486E7, 8.0E-4.
func AppendJavaFloat(line []byte, x float64, bitSize int) []byte {
	format := byte('E')
	if x == 0 || x >= 1e-3 && x < 1e7 {
		format = 'f'
	}
	var buffer [32]byte
	digits, exponent, hasExponent := bytes.Cut(strconv.AppendFloat(buffer[:0], x, format, -1, bitSize), []byte("E"))
	line = append(line, digits...)
	if bytes.IndexByte(digits, '.') < 0 {
		line = append(line, ".0"...)
	}
	if !hasExponent {
		return line
	}
	line = append(line, 'E')
	if exponent[0] == '-' {
		line = append(line, '-')
	}
	return append(line, bytes.TrimLeft(exponent[1:], "0")...)
}
