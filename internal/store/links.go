package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"hop/internal/audit"
	"hop/internal/link"
	"hop/internal/rollup"
	"hop/internal/table"
)

// LinksTopic marks the write that gives a link a target, or stops it. template.yaml filters the stream by it.
const LinksTopic = "links"

func linkKey(a link.Address) table.Key {
	return table.Key{Partition: "link#" + a.Domain + "#" + a.Code, Sort: "link"}
}

// linkWrite returns the write that turns before, which is empty for a new link, into after.
func linkWrite(before, after *link.Link) table.Write {
	after.Version = before.Version + 1
	retargeted := after.Target != before.Target && !after.Erased
	if retargeted {
		after.TargetVersion = after.Version
	}
	w := put(linkKey(after.Address), table.Key{Partition: "links#" + after.Workspace, Sort: after.ID}, before.Version, after)
	if retargeted || after.Stopped() && after.Moderation != before.Moderation {
		w.Item.Topic = LinksTopic
	}
	return w
}

// DecodeLink returns the link that item holds.
func DecodeLink(item table.Item) (*link.Link, error) {
	l, err := decodeJSON[link.Link](item)
	l.Version = item.Rev
	return &l, err
}

// Link returns the link at a, or link.ErrNotFound.
func (s *Store) Link(ctx context.Context, a link.Address) (*link.Link, error) {
	if !link.Possible(a.Code) {
		return nil, link.ErrNotFound
	}
	item, err := s.table.Get(ctx, linkKey(a))
	if errors.Is(err, table.ErrNotFound) {
		return nil, link.ErrNotFound
	}
	if err != nil {
		return nil, fmt.Errorf("read a link: %w", err)
	}
	return DecodeLink(item)
}

// Links lists a workspace's links, tombstones included, newest first. after is a link's id.
func (s *Store) Links(ctx context.Context, workspace, after string, limit int) (Page[*link.Link], error) {
	return list(ctx, s, newestFirst("links#"+workspace), after, limit, DecodeLink)
}

func (s *Store) changed(a link.Address) {
	if s.Changed != nil {
		s.Changed(a)
	}
}

// Claim is a new link, and what is stored with it.
type Claim struct {
	Link link.Link
	Act  audit.Act
	// Creator is the pseudonym of an anonymous creator's address.
	Creator string
	// Receipt, if it has an ID, lets a repeat of the request find the link.
	Receipt Receipt
}

// ErrRepeated means that another request has stored the claim's receipt.
var ErrRepeated = errors.New("the request is a repeat")

// ClaimCode stores c unless its code is taken, and returns the link that holds the code. c has won if that link has its id.
func (s *Store) ClaimCode(ctx context.Context, c Claim) (holder *link.Link, err error) {
	l := &c.Link
	defer s.changed(l.Address)
	writes := []table.Write{linkWrite(new(link.Link), l)}
	if c.Creator != "" {
		writes = append(writes, creatorWrite(l, c.Creator))
	}
	if c.Receipt.ID != "" {
		writes = append(writes, receiptWrite(c.Receipt, l))
	}
	entry := audit.ForLink(c.Act, nil, l)
	err = retryConflicts(func() error {
		holder = l
		if err := s.commit(ctx, entry, slices.Clip(writes)...); !errors.Is(err, table.ErrConflict) {
			return err
		}
		if c.Receipt.ID != "" {
			if stored, err := s.Receipt(ctx, c.Receipt.ID); err != nil || stored.rev != c.Receipt.rev {
				return cmp.Or(err, ErrRepeated)
			}
		}
		if holder, err = s.Link(ctx, l.Address); errors.Is(err, link.ErrNotFound) {
			return table.ErrConflict // with a transaction that has not finished
		}
		return err
	})
	return holder, err
}

// UpdateLink stores what change makes of the link at a, if that differs, and returns it. change may be called again.
func (s *Store) UpdateLink(ctx context.Context, a link.Address, act audit.Act, change func(*link.Link) error) (*link.Link, error) {
	defer s.changed(a)
	var after link.Link
	err := retryConflicts(func() error {
		before, err := s.Link(ctx, a)
		if err != nil {
			return err
		}
		after = *before
		after.Tags = slices.Clone(before.Tags)
		if err := change(&after); err != nil || reflect.DeepEqual(&after, before) {
			return err
		}
		after.UpdatedAt = act.At.UTC()
		write := linkWrite(before, &after)
		if after.Erased {
			return s.commit(ctx, audit.New[struct{}](act, after.Workspace, after.ID, nil, nil), write)
		}
		return s.commit(ctx, audit.ForLink(act, before, &after), write)
	})
	return &after, err
}

// RemoveLink frees l's code, unless l has changed.
func (s *Store) RemoveLink(ctx context.Context, l *link.Link, act audit.Act) error {
	defer s.changed(l.Address)
	return s.commit(ctx, audit.New(act, l.Workspace, l.ID, &l.Address, nil), table.Write{Item: table.Item{Key: linkKey(l.Address), Rev: l.Version}, Delete: true})
}

// EraseTraces deletes all that hangs off a link's id, and its values in the audit log.
func (s *Store) EraseTraces(ctx context.Context, id string) error {
	partitions := []string{"uses#" + id, "creator#" + id, "case#" + id}
	for _, shard := range shards {
		partitions = append(partitions, "clicks#"+id+"#"+string(shard))
	}
	for _, partition := range partitions {
		if err := s.removeAll(ctx, partition, nil); err != nil {
			return err
		}
	}
	if err := s.EraseRollups(ctx, rollup.Subject{ID: id}); err != nil {
		return err
	}
	return s.EraseAuditOf(ctx, id)
}

// LinkByID returns a workspace's link, or link.ErrNotFound. It reads the index, which may lag.
func (s *Store) LinkByID(ctx context.Context, ref link.Ref) (*link.Link, error) {
	page, err := s.table.Query(ctx, table.Query{Partition: "links#" + ref.Workspace, Index: true, From: ref.ID, To: ref.ID})
	if err != nil || len(page.Items) == 0 {
		return nil, cmp.Or[error](err, link.ErrNotFound)
	}
	return DecodeLink(page.Items[0])
}
