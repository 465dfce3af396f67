package hosts

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"time"

	_ "modernc.org/sqlite" // needs no C compiler

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
)

// WriteSQLite replaces the table "hosts" of a database with the rows that fill adds,
// and counts them. It is one transaction, so a failure or a kill leaves the database as it was.
func WriteSQLite(ctx context.Context, path string, fill func(add func(Row) error) error) (rows int64, err error) {
	inDatabase := func(err error) error {
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
		return err
	}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path))
	if err != nil {
		return 0, inDatabase(err)
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return 0, inDatabase(err)
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after Commit
	columns := sqlColumns()
	if _, err := tx.ExecContext(ctx, "DROP TABLE IF EXISTS hosts; CREATE TABLE hosts ("+strings.Join(columns, ", ")+")"); err != nil {
		return 0, inDatabase(err)
	}
	insert, err := tx.PrepareContext(ctx, "INSERT INTO hosts VALUES (?"+strings.Repeat(", ?", len(columns)-1)+")")
	if err != nil {
		return 0, inDatabase(err)
	}
	defer insert.Close()
	err = fill(func(row Row) error {
		rows++
		_, err := insert.Exec(sqlValues(row)...) // the transaction watches ctx
		return inDatabase(err)
	})
	if err != nil {
		return 0, cmp.Or(ctx.Err(), err)
	}
	if _, err := tx.ExecContext(ctx, "CREATE INDEX hosts_by_host ON hosts (host)"); err != nil {
		return 0, inDatabase(err)
	}
	return rows, inDatabase(tx.Commit())
}

func sqlColumns() (columns []string) {
	for field := range reflect.TypeFor[Row]().Fields() {
		kind := "TEXT"
		switch field.Type {
		case reflect.TypeFor[int64](), reflect.TypeFor[*int64]():
			kind = "INTEGER"
		case reflect.TypeFor[float64]():
			kind = "REAL"
		}
		columns = append(columns, listing.ColumnName(field)+" "+kind)
	}
	return columns
}

func sqlValues(row Row) (values []any) {
	for _, field := range reflect.ValueOf(row).Fields() {
		value := field.Interface()
		if t, ok := value.(*time.Time); ok && t != nil {
			value = t.Format(time.RFC3339) // which SQLite's date functions read
		}
		values = append(values, value)
	}
	return values
}
