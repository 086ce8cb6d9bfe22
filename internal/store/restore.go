package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"hop/internal/auth"
	"hop/internal/rollup"
	"hop/internal/table"
)

const restoreWriters = 16

// Restore puts back the items of backup that the table lacks, or with overwrite all
// of them, and returns how many it wrote. It deletes nothing, undoes no erasure,
// takedown or revocation, and is safe to repeat.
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
		if final, err := s.final(ctx, item, live); err != nil || final {
			return err
		}
		item.Rev = live.Rev
		if err = s.table.Write(ctx, table.Write{Item: item}); err == nil {
			written.Add(1)
		}
		return err
	})
}

// final reports whether the table has a decision that item, in place of live, would undo.
func (s *Store) final(ctx context.Context, item, live table.Item) (bool, error) {
	kind, rest, _ := strings.Cut(item.Key.Partition, "#")
	id, _, _ := strings.Cut(rest, "#")
	switch exists := live.Rev > 0; {
	case kind == "link" && exists:
		l, _ := DecodeLink(live) // one that cannot be read is what a restore is for
		return l.Erased || l.Stopped(), nil
	case kind == "key" && exists:
		k, _ := decodeJSON[auth.Key](live)
		return !k.RevokedAt.IsZero(), nil
	case kind == "workspace" && exists:
		w, _ := decodeJSON[auth.Workspace](live)
		return w.Erased, nil
	case kind == "member" && exists:
		m, _ := decodeJSON[auth.Member](live)
		return !m.RemovedAt.IsZero(), nil
	case kind == "audit" && exists, kind == "session": // a session that is missing may have been ended
		return true, nil
	case kind == "stats" && id == "ws":
		w, _, err := get[auth.Workspace](ctx, s, workspaceKey(strings.Split(rest, "#")[1]))
		return w.Erased, err
	case slices.Contains([]string{"clicks", "stats", "creator", "case", "uses"}, kind):
		life, err := s.Rollups(ctx, lifetimeKeys(rollup.Subject{ID: id})[:1])
		return err == nil && life[0].Erased, err
	}
	return false, nil
}
