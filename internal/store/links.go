package store

import (
	"context"
	"errors"
	"fmt"

	"hop/internal/link"
	"hop/internal/table"
)

func linkKey(a link.Address) table.Key {
	return table.Key{Partition: "link#" + a.Domain + "#" + a.Code, Sort: "link"}
}

func linkItem(l *link.Link) (table.Item, error) {
	item, err := jsonItem(linkKey(l.Address), l.Version, l)
	item.Index = table.Key{Partition: "links#" + l.Workspace, Sort: l.ID}
	return item, err
}

func decodeLink(item table.Item) (*link.Link, error) {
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
	return decodeLink(item)
}

// ClaimCode stores l unless its code is taken, and returns the link that holds the
// code. l has won if that link has its id. The id is thus the nonce that tells a
// collision from a retried write that met its own first attempt.
func (s *Store) ClaimCode(ctx context.Context, l link.Link) (*link.Link, error) {
	l.Version = 0
	item, err := linkItem(&l)
	if err != nil {
		return nil, err
	}
	err = s.table.Write(ctx, table.Write{Item: item})
	if errors.Is(err, table.ErrConflict) {
		holder, err := s.Link(ctx, l.Address)
		if errors.Is(err, link.ErrNotFound) {
			err = fmt.Errorf("code %s is neither free nor held: %w", l.Code, table.ErrUnavailable)
		}
		return holder, err
	}
	if err != nil {
		return nil, fmt.Errorf("write a link: %w", err)
	}
	l.Version = 1
	return &l, nil
}
