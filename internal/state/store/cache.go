package store

import (
	"iter"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache is a table whose rows are edited in place and encoded once a checkpoint.
// It is for the writing goroutine alone.
type Cache[T any] struct {
	table  Table[T]
	edited map[string]*T
	clean  *simplelru.LRU[string, *T]
}

// NewCache returns the table stored in bucket, keeping up to size unedited rows in memory.
func NewCache[T any](db *DB, bucket string, size int) *Cache[T] {
	clean, _ := simplelru.NewLRU[string, *T](max(size, 1), nil) // fails only on a size below one
	c := &Cache[T]{table: NewTable[T](db, bucket), edited: map[string]*T{}, clean: clean}
	db.BeforeFreeze(c.save)
	return c
}

// Get returns the row under key, for reading. A missing row is the zero value.
func (c *Cache[T]) Get(key string) *T {
	if row, ok := c.edited[key]; ok {
		return row
	}
	row, ok := c.clean.Get(key)
	if !ok {
		stored, _ := c.table.Get(key)
		row = &stored
		c.clean.Add(string([]byte(key)), row) // a copy, lest the key pin the URL it was cut from
	}
	return row
}

// Edit returns the row under key, for changing until the next checkpoint.
func (c *Cache[T]) Edit(key string) *T {
	row, ok := c.edited[key]
	if !ok {
		row = c.Get(key)
		c.edited[string([]byte(key))] = row
	}
	return row
}

// Scan is [Table.Scan], edits included.
func (c *Cache[T]) Scan(prefix string) iter.Seq2[string, T] { return c.withEdits().Scan(prefix) }

// From is [Table.From], edits included.
func (c *Cache[T]) From(key string) iter.Seq2[string, T] { return c.withEdits().From(key) }

func (c *Cache[T]) withEdits() Table[T] {
	for key, row := range c.edited {
		c.table.Put(key, row)
	}
	return c.table
}

func (c *Cache[T]) save() {
	for key, row := range c.edited {
		c.table.Put(key, row)
		c.clean.Add(key, row)
	}
	clear(c.edited)
}
