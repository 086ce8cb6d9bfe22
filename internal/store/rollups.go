package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"hop/internal/rollup"
	"hop/internal/table"
)

// spanLayouts spell a rollup's sort key, as layouts of its start.
var spanLayouts = [...]string{rollup.Quarter: "q#200601021504", rollup.Day: "d#20060102", rollup.Lifetime: "life"}

func rollupKey(k rollup.Key) table.Key {
	key := table.Key{Partition: "stats#" + k.Subject.ID, Sort: time.Unix(k.Start, 0).UTC().Format(spanLayouts[k.Span])}
	if k.Subject.Workspace {
		key.Partition = "stats#ws#" + k.Subject.ID + "#" + strconv.Itoa(k.Lane)
	}
	return key
}

func rollupItem(r *rollup.Rollup) (table.Item, error) {
	data, err := r.Encode()
	return table.Item{Key: rollupKey(r.Key), Rev: r.Rev, Format: format, Data: data}, err
}

func decodeRollup(r *rollup.Rollup, item table.Item) error {
	r.Rev = item.Rev
	return decode(item, r.Decode)
}

// Rollups implements aggregate.Store.
func (s *Store) Rollups(ctx context.Context, keys []rollup.Key) ([]rollup.Rollup, error) {
	tableKeys := make([]table.Key, len(keys))
	for i, key := range keys {
		tableKeys[i] = rollupKey(key)
	}
	stored, err := s.getAll(ctx, tableKeys)
	if err != nil {
		return nil, fmt.Errorf("read rollups: %w", err)
	}
	rollups := make([]rollup.Rollup, len(keys))
	for i, key := range keys {
		rollups[i].Key = key
		if item, ok := stored[tableKeys[i]]; ok {
			if err := decodeRollup(&rollups[i], item); err != nil {
				return nil, err
			}
		}
	}
	return rollups, nil
}

// Lifetime returns the totals of the link with that id.
func (s *Store) Lifetime(ctx context.Context, id string) (rollup.Rollup, error) {
	r := rollup.Rollup{Key: rollup.Key{Subject: rollup.Subject{ID: id}, Span: rollup.Lifetime}}
	item, err := s.table.Get(ctx, rollupKey(r.Key))
	if errors.Is(err, table.ErrNotFound) {
		return r, nil
	}
	if err != nil {
		return r, fmt.Errorf("read a link's totals: %w", err)
	}
	err = decodeRollup(&r, item)
	return r, err
}

// EachRollup implements stats.Store.
func (s *Store) EachRollup(ctx context.Context, subject rollup.Subject, span rollup.Span, from, to time.Time, visit func(*rollup.Rollup) error) error {
	lanes := 1
	if subject.Workspace {
		lanes = rollup.Lanes
	}
	for lane := range lanes {
		first := rollupKey(rollup.KeyAt(subject, lane, span, from))
		last := rollupKey(rollup.KeyAt(subject, lane, span, to.Add(-1)))
		err := table.Each(ctx, s.table, table.Query{Partition: first.Partition, From: first.Sort, To: last.Sort}, func(item table.Item) error {
			start, err := time.Parse(spanLayouts[span], item.Key.Sort)
			if err != nil {
				return fmt.Errorf("item %v: %w", item.Key, err)
			}
			r := rollup.Rollup{Key: rollup.KeyAt(subject, lane, span, start)}
			if err := decodeRollup(&r, item); err != nil {
				return err
			}
			return visit(&r)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
