package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"hop/internal/auth"
	"hop/internal/table"
)

const restoreWriters = 64

// Items calls visit with all of a deployment's items, a page at a time. It can be called again.
type Items func(visit func([]table.Item) error) error

// ownKinds start the partitions that belong to one running copy, and not to a deployment's data.
var ownKinds = []string{"session#", "rate#", "edge#", "delivery#", "config#edge"}

// Items returns what a backup holds.
func (s *Store) Items(ctx context.Context) Items {
	return func(visit func([]table.Item) error) error {
		return table.EachPage(ctx, s.table, func(items []table.Item) error {
			return visit(slices.DeleteFunc(items, func(item table.Item) bool {
				return slices.ContainsFunc(ownKinds, func(kind string) bool { return strings.HasPrefix(item.Key.Partition, kind) })
			}))
		})
	}
}

// CheckFormats returns an error if this Hop could not read one of the items.
func CheckFormats(items []table.Item) (err error) {
	for _, item := range items {
		err = cmp.Or(err, decode(item, func([]byte) error { return nil }))
	}
	return err
}

// HasLinks reports whether the table has ever had one.
func (s *Store) HasLinks(ctx context.Context) (bool, error) {
	err := s.Items(ctx)(func(items []table.Item) error {
		if slices.ContainsFunc(items, func(item table.Item) bool { return strings.HasPrefix(item.Key.Partition, "link#") }) {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return true, nil
	}
	return false, err
}

// Restore puts back the items of backup that the table lacks, or with overwrite all
// of them, and returns how many it wrote. It deletes nothing, undoes no erasure,
// takedown or revocation, and is safe to repeat.
func (s *Store) Restore(ctx context.Context, backup Items, overwrite bool) (int, error) {
	var written atomic.Int64
	// Batches that are not applied go last, when the rollups that they add to are in place.
	for _, pending := range []bool{false, true} {
		err := backup(func(items []table.Item) error {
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
		if item.Rev = live.Rev; item.Topic == LinksTopic {
			if l, err := DecodeLink(item); err != nil || !l.Held {
				item.Topic = "" // it is no news, unless it still waits for its check
			}
		}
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
		r, _ := decodeCode(live) // one that cannot be read is what a restore is for
		return !r.Vacant && (r.Erased || r.Stopped()), nil
	case kind == "key" && exists:
		k, _ := decodeJSON[auth.Key](live)
		return !k.RevokedAt.IsZero(), nil
	case kind == "workspace" && exists:
		w, _ := decodeJSON[auth.Workspace](live)
		return w.Erased, nil
	case kind == "member" && exists:
		m, _ := decodeJSON[auth.Member](live)
		return !m.RemovedAt.IsZero(), nil
	case kind == "audit" && exists:
		return true, nil
	case kind == "stats" && id == "ws", kind == "hooks":
		id, _, _ = strings.Cut(strings.TrimPrefix(rest, "ws#"), "#")
		w, _, err := get[auth.Workspace](ctx, s, workspaceKey(id))
		return w.Erased, err
	case slices.Contains([]string{"clicks", "stats", "creator", "case", "uses"}, kind):
		return s.Erased(ctx, id)
	}
	return false, nil
}
