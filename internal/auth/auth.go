// Package auth says who is calling, and what they may see.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base32"
	"fmt"
	"io"
	"strings"

	"hop/internal/fault"
	"hop/internal/link"
)

// The prefixes let secret scanners, and Hop, tell the kinds apart.
const (
	adminPrefix  = "hop_admin_"
	managePrefix = "hop_link_"
)

// The errors for a caller who is not let in.
var (
	ErrKeyRequired = fault.New(fault.Unauthorized, "key_required", "This needs a key. Send it as Authorization: Bearer KEY.")
	ErrBadKey      = fault.New(fault.Unauthorized, "invalid_key", "That key is not valid.")
)

// Caller is who sent a request. The zero value is anonymous.
type Caller struct {
	// Operator has the admin key.
	Operator bool
	// tokenHash is set for a caller with a manage token, which is checked against each link.
	tokenHash []byte
}

// HasKey reports whether the caller is more than a member of the public.
func (c Caller) HasKey() bool { return c.Operator }

// Anonymous reports whether the caller sent no credentials.
func (c Caller) Anonymous() bool { return !c.HasKey() && c.tokenHash == nil }

// MustOperate returns an error unless the caller is the operator.
func (c Caller) MustOperate() error {
	switch {
	case c.Anonymous():
		return ErrKeyRequired
	case !c.Operator:
		return fault.New(fault.Forbidden, "forbidden", "This needs the admin key.")
	}
	return nil
}

// Workspace returns where the caller's new links go.
func (c Caller) Workspace() string {
	if c.Operator {
		return link.DefaultWorkspace
	}
	return link.PublicWorkspace
}

// Sees reports whether the caller may know of l.
func (c Caller) Sees(l *link.Link) bool {
	return c.Operator || matches(c.tokenHash, l.ManageTokenHash)
}

// Store is what auth needs of the data model.
type Store interface {
	AdminKeyHash(ctx context.Context) (hash []byte, rev int64, err error)
	SetAdminKeyHash(ctx context.Context, hash []byte, rev int64) error
}

// Authenticator checks credentials.
type Authenticator struct {
	store    Store
	adminKey string
}

// New returns an Authenticator. An adminKey that is not empty stands in for the stored one.
func New(store Store, adminKey string) *Authenticator {
	return &Authenticator{store: store, adminKey: adminKey}
}

// Identify returns the caller who sent that Authorization header. It keeps no
// copy of the stored key, so a reset takes effect with the next request.
func (a *Authenticator) Identify(ctx context.Context, authorization string) (Caller, error) {
	if authorization == "" {
		return Caller{}, nil
	}
	scheme, key, _ := strings.Cut(authorization, " ")
	if key = strings.TrimSpace(key); !strings.EqualFold(scheme, "Bearer") || key == "" {
		return Caller{}, fault.New(fault.Unauthorized, ErrBadKey.Code, "The Authorization header must be the word Bearer, a space and the key.")
	}
	if strings.HasPrefix(key, managePrefix) {
		return Caller{tokenHash: hash(key)}, nil
	}
	want := hash(a.adminKey)
	if a.adminKey == "" {
		var err error
		if want, _, err = a.store.AdminKeyHash(ctx); err != nil {
			return Caller{}, err
		}
	}
	if !matches(hash(key), want) {
		return Caller{}, ErrBadKey
	}
	return Caller{Operator: true}, nil
}

// NewManageToken returns a token for one link, and the hash to store with it.
func NewManageToken(random io.Reader) (token string, tokenHash []byte, err error) {
	token, err = newToken(managePrefix, random)
	return token, hash(token), err
}

func newToken(prefix string, random io.Reader) (string, error) {
	var b [20]byte
	if _, err := io.ReadFull(random, b[:]); err != nil {
		return "", fmt.Errorf("make a key: %w", err)
	}
	return prefix + strings.ToLower(base32.StdEncoding.EncodeToString(b[:])), nil
}

// hash is fast, since a key of 160 random bits cannot be guessed at any speed.
func hash(key string) []byte {
	sum := sha256.Sum256([]byte(key))
	return sum[:]
}

func matches(got, want []byte) bool {
	return len(want) > 0 && subtle.ConstantTimeCompare(got, want) == 1
}
