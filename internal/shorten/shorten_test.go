package shorten_test

import (
	"context"
	"crypto/rand"
	"testing"
	"time"

	"hop/internal/auth"
	"hop/internal/fault"
	"hop/internal/link"
	"hop/internal/shorten"
	"hop/internal/store"
	"hop/internal/table/tabletest"
)

// crowded lets another link take each of the first codes that are asked for.
type crowded struct {
	*store.Store
	collisions int
}

func (c *crowded) ClaimCode(ctx context.Context, l link.Link) (*link.Link, error) {
	if c.collisions > 0 {
		c.collisions--
		if _, err := c.Store.ClaimCode(ctx, link.Link{Ref: link.Ref{Workspace: "w", ID: rand.Text()}, Address: l.Address}); err != nil {
			return nil, err
		}
	}
	return c.Store.ClaimCode(ctx, l)
}

var operator = auth.Caller{Operator: true}

func service(t *testing.T, collisions int) *shorten.Service {
	return &shorten.Service{Store: &crowded{store.New(tabletest.Bolt(t)), collisions}, Now: time.Now, Random: rand.Reader, CodeLength: 7}
}

func TestCollisionsAreRetried(t *testing.T) {
	for _, reuse := range []bool{false, true} {
		s, request := service(t, 5), shorten.Request{URL: "https://example.com/", Reuse: reuse}
		first, err := s.Create(t.Context(), operator, request)
		if err != nil || first.Reused || first.Link.Target != request.URL {
			t.Fatalf("Create = %+v, %v", first, err)
		}
		if again, err := s.Create(t.Context(), operator, request); err != nil || (again.Link.ID == first.Link.ID) != reuse {
			t.Errorf("with reuse %v, a second Create = %+v, %v", reuse, again, err)
		}
	}
}

func TestRetriesAreBounded(t *testing.T) {
	if _, err := service(t, 100).Create(t.Context(), operator, shorten.Request{URL: "example.com"}); fault.Of(err).Code != "codes_exhausted" {
		t.Errorf("Create = %v", err)
	}
}

func TestReuseWithATTLNeverRunsOutOfCodes(t *testing.T) {
	s, now := service(t, 0), time.Unix(2e9, 0)
	s.Now = func() time.Time { return now }
	for i := range 120 {
		result, err := s.Create(t.Context(), operator, shorten.Request{URL: "example.com", Reuse: true, TTL: new(int64(60))})
		if err != nil || result.Reused != (i%3 != 0) {
			t.Fatalf("create %d = %+v, %v", i, result, err)
		}
		now = now.Add(25 * time.Second)
	}
}
