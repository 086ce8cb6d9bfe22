package shorten

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"hop/internal/link"
	"hop/internal/shortcode"
)

// claimDerived walks the codes that this request always derives, until one is free
// or holds a link that serves. So the same request finds its link without an index.
func (s *Service) claimDerived(ctx context.Context, l link.Link, secret []byte) (*link.Link, error) {
	// A request with a ttl would use up its codes as its links expire, so it gets new
	// ones every ttl seconds. A link that is still active is from this round or the last.
	var round int64
	if l.TTL > 0 {
		round = l.CreatedAt.Unix() / l.TTL
		if found, err := s.findDerived(ctx, l, secret, round-1); !errors.Is(err, link.ErrNotFound) {
			return found, err
		}
	}
	for attempt := range maxAttempts {
		l.Code = s.derive(secret, &l, round, attempt)
		if holder, err := s.Store.ClaimCode(ctx, l); err != nil || serves(holder, &l) {
			return holder, err
		}
	}
	return s.claimRandom(ctx, l)
}

func (s *Service) findDerived(ctx context.Context, l link.Link, secret []byte, round int64) (*link.Link, error) {
	for attempt := range maxAttempts {
		l.Code = s.derive(secret, &l, round, attempt)
		if holder, err := s.Store.Link(ctx, l.Address); err != nil || serves(holder, &l) {
			return holder, err
		}
	}
	return nil, link.ErrNotFound
}

func (s *Service) derive(secret []byte, l *link.Link, round int64, attempt int) string {
	parts := []string{"reuse", strconv.FormatInt(round, 10), strconv.Itoa(attempt)}
	return shortcode.Derive(secret, s.CodeLength, append(parts, identity(l)...)...)
}

// serves reports whether holder is as good as the wanted link.
func serves(holder, wanted *link.Link) bool {
	return holder.Status(wanted.CreatedAt) == link.Active && slices.Equal(identity(holder), identity(wanted))
}

// identity lists what two links share if one can stand for the other. Codes derive
// from it, so an option that is added later must add nothing while it is unset.
func identity(l *link.Link) []string {
	parts := []string{l.Workspace, l.Target, "title=" + l.Title, "status=" + strconv.Itoa(l.RedirectStatus)}
	if l.TTL > 0 {
		parts = append(parts, "ttl="+strconv.FormatInt(l.TTL, 10))
	} else if !l.ExpiresAt.IsZero() {
		parts = append(parts, "expires="+l.ExpiresAt.Format(time.RFC3339Nano))
	}
	if l.Cache != "" {
		parts = append(parts, "cache="+string(l.Cache))
	}
	for _, tag := range slices.Sorted(slices.Values(l.Tags)) {
		parts = append(parts, "tag="+tag)
	}
	return parts
}
