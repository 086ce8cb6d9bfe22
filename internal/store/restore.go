package store

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"hop/internal/table"
)

const restoreWriters = 16

// Restore puts back the items of backup that the table lacks, or with overwrite all
// of them, and returns how many it wrote. It deletes nothing, and is safe to repeat.
func (s *Store) Restore(ctx context.Context, backup table.Table, overwrite bool) (int, error) {
	var written atomic.Int64
	// Batches that are not applied go last, when the rollups that they add to are in place.
	for _, pending := range []bool{false, true} {
		err := table.EachPage(ctx, backup, func(items []table.Item) error {
			group, ctx := errgroup.WithContext(ctx)
			group.SetLimit(restoreWriters)
			for _, item := range items {
				if pending == (item.Topic == ClicksTopic) {
					group.Go(func() error { return s.restoreItem(ctx, item, overwrite, &written) })
				}
			}
			return group.Wait()
		})
		if err != nil {
			return int(written.Load()), fmt.Errorf("restore: %w", err)
		}
	}
	return int(written.Load()), nil
}

func (s *Store) restoreItem(ctx context.Context, item table.Item, overwrite bool, written *atomic.Int64) error {
	return retryConflicts(func() error {
		live, err := s.table.Get(ctx, item.Key)
		if !errors.Is(err, table.ErrNotFound) && (err != nil || !overwrite) {
			return err
		}
		item.Rev = live.Rev
		if err = s.table.Write(ctx, table.Write{Item: item}); err == nil {
			written.Add(1)
		}
		return err
	})
}
