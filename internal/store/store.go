// Package store is Hop's data model: every key, item and access pattern, written
// once above table.Table. docs/data-model.md has the table of item shapes.
package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"hop/internal/table"
)

// format is the version of every item's encoding. A change that an item of this
// version cannot be read under needs a new number, and a reader for each old one.
const format = 1

// Store reads and writes Hop's items.
type Store struct {
	table  table.Table
	secret atomic.Pointer[[]byte]
}

// New returns the Store on t.
func New(t table.Table) *Store { return &Store{table: t} }

// Limits bounds one transaction.
func (s *Store) Limits() table.Limits { return s.table.Limits() }

// Ping returns an error unless the table answers.
func (s *Store) Ping(ctx context.Context) error {
	if _, err := s.table.Get(ctx, configKey("health")); !errors.Is(err, table.ErrNotFound) {
		return err
	}
	return nil
}

// decode checks item's format before it hands the data to read.
func decode(item table.Item, read func(data []byte) error) error {
	if item.Format != format {
		return fmt.Errorf("item %v has format %d, and this Hop reads format %d: upgrade Hop", item.Key, item.Format, format)
	}
	if err := read(item.Data); err != nil {
		return fmt.Errorf("decode item %v: %w", item.Key, err)
	}
	return nil
}

func decodeJSON[T any](item table.Item) (T, error) {
	var value T
	err := decode(item, func(data []byte) error { return json.Unmarshal(data, &value) })
	return value, err
}

// jsonItem returns the item that replaces revision rev of key with value.
func jsonItem[T any](key table.Key, rev int64, value T) (table.Item, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return table.Item{}, fmt.Errorf("encode item %v: %w", key, err)
	}
	return table.Item{Key: key, Rev: rev, Format: format, Data: data}, nil
}

func (s *Store) getAll(ctx context.Context, keys []table.Key) (map[table.Key]table.Item, error) {
	items, err := s.table.GetAll(ctx, keys)
	byKey := make(map[table.Key]table.Item, len(items))
	for _, item := range items {
		byKey[item.Key] = item
	}
	return byKey, err
}

// maxAttempts bounds the tries of a write that keeps meeting others.
const maxAttempts = 12

// retryConflicts repeats a read and write until no other write comes between them.
func retryConflicts(attempt func() error) error {
	for n := 1; n <= maxAttempts; n++ {
		if err := attempt(); !errors.Is(err, table.ErrConflict) {
			return err
		}
		time.Sleep(rand.N(time.Duration(n*n) * 2 * time.Millisecond))
	}
	return fmt.Errorf("an item keeps changing: %w", table.ErrUnavailable)
}
