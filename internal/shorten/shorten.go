// Package shorten makes links.
package shorten

import (
	"context"
	"fmt"
	"io"
	"time"

	"hop/internal/auth"
	"hop/internal/fault"
	"hop/internal/link"
	"hop/internal/shortcode"
	"hop/internal/target"
)

// maxAttempts bounds the codes that one request tries.
const maxAttempts = 16

// Store is what making links needs of the data model.
type Store interface {
	Link(ctx context.Context, a link.Address) (*link.Link, error)
	// ClaimCode stores l unless its code is taken, and returns the link that holds the code.
	ClaimCode(ctx context.Context, l link.Link) (*link.Link, error)
	EnsureSecret(ctx context.Context, random io.Reader) ([]byte, error)
}

// Service makes links.
type Service struct {
	Store  Store
	Now    func() time.Time
	Random io.Reader
	// Own is the hosts that Hop answers on.
	Own        target.Own
	CodeLength int
	// Public lets anyone make links.
	Public bool
}

// Result is a link that was made or found.
type Result struct {
	Link   *link.Link
	Reused bool
	// ManageToken is set for an anonymous link, and cannot be had again.
	ManageToken string
}

// Create makes the link that r asks for. When it refuses, it stores nothing.
func (s *Service) Create(ctx context.Context, caller auth.Caller, r Request) (Result, error) {
	l, err := s.draft(caller, r)
	if err != nil {
		return Result{}, err
	}
	var token string
	if !caller.HasKey() {
		if token, l.ManageTokenHash, err = auth.NewManageToken(s.Random); err != nil {
			return Result{}, err
		}
	}
	// Made here, the secret exists before any click needs it.
	secret, err := s.Store.EnsureSecret(ctx, s.Random)
	if err != nil {
		return Result{}, err
	}
	var holder *link.Link
	switch {
	case r.CustomCode != "":
		holder, err = s.claimCustom(ctx, l, r.Reuse)
	case r.Reuse:
		holder, err = s.claimDerived(ctx, l, secret)
	default:
		holder, err = s.claimRandom(ctx, l)
	}
	if err != nil {
		return Result{}, err
	}
	return Result{Link: holder, Reused: holder.ID != l.ID, ManageToken: token}, nil
}

// draft checks r, and returns its link, which has a code only if r names one.
func (s *Service) draft(caller auth.Caller, r Request) (l link.Link, err error) {
	if err := s.admit(caller, r); err != nil {
		return l, err
	}
	l.Workspace, l.Code, l.CreatedAt = caller.Workspace(), r.CustomCode, s.Now().UTC().Truncate(time.Millisecond)
	if l.Options, err = s.options(caller, r, l.CreatedAt); err != nil {
		return l, err
	}
	if r.CustomCode != "" {
		if err := shortcode.CheckCustom(r.CustomCode, caller.HasKey()); err != nil {
			return l, err
		}
	}
	l.ID, err = link.NewID(l.CreatedAt, s.Random)
	return l, err
}

func (s *Service) admit(caller auth.Caller, r Request) error {
	switch {
	case caller.HasKey():
		return nil
	case !caller.Anonymous():
		return fault.New(fault.Forbidden, "forbidden", "A manage token is for its own link, and cannot make another.")
	case !s.Public:
		return auth.ErrKeyRequired
	case r.Reuse:
		return fault.New(fault.Invalid, "reuse_needs_key", "reuse needs a key. Leave it out to make a new link.")
	}
	return nil
}

func (s *Service) claimCustom(ctx context.Context, l link.Link, reuse bool) (*link.Link, error) {
	holder, err := s.Store.ClaimCode(ctx, l)
	if err != nil || holder.ID == l.ID || reuse && serves(holder, &l) {
		return holder, err
	}
	return nil, fault.New(fault.Conflict, "code_taken", "The code %q is taken.", l.Code)
}

func (s *Service) claimRandom(ctx context.Context, l link.Link) (*link.Link, error) {
	for range maxAttempts {
		var err error
		if l.Code, err = shortcode.Generate(s.Random, s.CodeLength); err != nil {
			return nil, fmt.Errorf("make a code: %w", err)
		}
		if holder, err := s.Store.ClaimCode(ctx, l); err != nil || holder.ID == l.ID {
			return holder, err
		}
	}
	return nil, fault.New(fault.Unavailable, "codes_exhausted",
		"%d generated codes in a row were taken. The operator can raise HOP_CODE_LENGTH.", maxAttempts)
}
