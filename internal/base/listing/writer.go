package listing

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/parquet-go/parquet-go"
)

// batchRows is how many rows are aligned or encoded together, so that a long listing streams.
const batchRows = 1000

// Writer prints rows of a struct type, whose json tags name the columns and whose
// parquet tags must agree. A nil pointer is an empty cell. It must be closed.
type Writer[Row any] struct {
	format  Format
	out     *bufio.Writer
	rows    int
	columns []int // the fields that a table or CSV shows
	json    *json.Encoder
	table   *tabwriter.Writer
	csv     *csv.Writer
	parquet *parquet.GenericWriter[Row]
	batch   []Row // not yet given to parquet
}

// NewWriter returns a writer that prints to w. A table or CSV leaves out the omitted
// columns, which should be nil and omitempty in every row.
func NewWriter[Row any](w io.Writer, format Format, omitted ...string) *Writer[Row] {
	l := &Writer[Row]{format: format, out: bufio.NewWriterSize(w, 64<<10)}
	var header []string
	for field := range reflect.TypeFor[Row]().Fields() {
		if name := ColumnName(field); name != "-" && !slices.Contains(omitted, name) {
			header = append(header, name)
			l.columns = append(l.columns, field.Index[0])
		}
	}
	l.json = json.NewEncoder(l.out)
	// The headers fit in the buffer, so an error can only come later.
	switch format {
	case Table:
		l.table = tabwriter.NewWriter(l.out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(l.table, strings.Join(header, "\t"))
	case CSV:
		l.csv = csv.NewWriter(l.out)
		_ = l.csv.Write(header)
	case Parquet:
		l.parquet = parquet.NewGenericWriter[Row](l.out, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(1<<19))
	case JSON:
		_ = l.out.WriteByte('[')
	}
	return l
}

// ColumnName returns the name under which a field of a row is printed.
func ColumnName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// Write prints a row. What the row points to must not change afterwards.
func (l *Writer[Row]) Write(row Row) (err error) {
	l.rows++
	switch l.format {
	case Table:
		_, err = fmt.Fprintln(l.table, strings.Join(l.cells(row, Printable), "\t"))
		if err == nil && l.rows%batchRows == 0 {
			err = l.table.Flush()
		}
	case CSV:
		err = l.csv.Write(l.cells(row, inert))
	case Parquet:
		l.batch = append(l.batch, row)
		if len(l.batch) == batchRows {
			_, err = l.parquet.Write(l.batch)
			l.batch = l.batch[:0]
		}
	default:
		if l.format == JSON && l.rows > 1 {
			_ = l.out.WriteByte(',') // a failure sticks, and the next write reports it
		}
		err = l.json.Encode(row)
	}
	return err
}

// Close ends the listing and flushes it.
func (l *Writer[Row]) Close() (err error) {
	switch l.format {
	case Table:
		err = l.table.Flush()
	case CSV:
		l.csv.Flush()
		err = l.csv.Error()
	case Parquet:
		if _, err = l.parquet.Write(l.batch); err == nil {
			err = l.parquet.Close()
		}
	case JSON:
		_, err = l.out.WriteString("]\n")
	}
	if err != nil {
		return err
	}
	return l.out.Flush()
}

func (l *Writer[Row]) cells(row Row, escape func(string) string) []string {
	all := make([]string, 0, len(l.columns))
	fields := reflect.ValueOf(row)
	for _, column := range l.columns {
		var cell string
		switch value := reflect.Indirect(fields.Field(column)); {
		case !value.IsValid():
		case value.Kind() == reflect.String:
			cell = escape(value.String())
		case value.Type() == reflect.TypeFor[time.Time]():
			if t, _ := reflect.TypeAssert[time.Time](value); !t.IsZero() {
				cell = t.UTC().Format(time.RFC3339)
			}
		case value.Kind() == reflect.Int64 && value.NumMethod() == 0:
			cell = strconv.FormatInt(value.Int(), 10)
		case value.CanFloat() && math.Abs(value.Float()) >= 1e-4:
			cell = strconv.FormatFloat(value.Float(), 'f', -1, value.Type().Bits())
		default:
			cell = escapeUnlessNumber(value, escape)
		}
		all = append(all, cell)
	}
	return all
}

func escapeUnlessNumber(value reflect.Value, escape func(string) string) string {
	if value.CanInt() || value.CanFloat() {
		return fmt.Sprint(value)
	}
	return escape(fmt.Sprint(value))
}
