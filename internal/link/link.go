// Package link defines a short link.
package link

import (
	"encoding/base32"
	"encoding/binary"
	"fmt"
	"io"
	"time"

	"hop/internal/fault"
)

// The workspaces that exist without being created.
const (
	// DefaultWorkspace holds the links that the admin key makes.
	DefaultWorkspace = "default"
	// PublicWorkspace holds anonymous links. It has no members and no rollups.
	PublicWorkspace = "public"
)

// MaxCodeLength is the longest code of any link.
const MaxCodeLength = 64

// ErrNotFound is also what a caller gets for a link that it may not see.
var ErrNotFound = fault.New(fault.NotFound, "link_not_found", "There is no link with that code.")

// Ref is what clicks and stats hang off. Unlike a code, it never passes to another link.
type Ref struct {
	Workspace string `json:"workspace"`
	ID        string `json:"id"`
}

// Address is what a visitor types. The empty domain is the deployment's own,
// so that links survive a change of its name.
type Address struct {
	Domain string `json:"domain,omitempty"`
	Code   string `json:"code"`
}

// Link is a short link. Its JSON is the stored form, not the API's.
type Link struct {
	Ref
	Address
	Options
	// Version counts the link's changes, from 1.
	Version   int64     `json:"-"`
	CreatedAt time.Time `json:"createdAt"`
	// ManageTokenHash is set for an anonymous link.
	ManageTokenHash []byte `json:"manageTokenHash,omitempty"`
}

// Options is what a link's owner chooses.
type Options struct {
	Target         string    `json:"target"`
	Title          string    `json:"title,omitempty"`
	Tags           []string  `json:"tags,omitempty"`
	RedirectStatus int       `json:"redirectStatus"`
	ExpiresAt      time.Time `json:"expiresAt,omitzero"`
	// TTL is the lifetime in seconds, when ExpiresAt was given that way.
	TTL int64 `json:"ttl,omitempty"`
	// Cache is empty for CacheAuto.
	Cache CacheMode `json:"cache,omitempty"`
}

// CacheMode says when a cache in front of Hop may serve a link.
type CacheMode string

// The modes.
const (
	// CacheAuto waits until the link is busy.
	CacheAuto   CacheMode = "auto"
	CacheAlways CacheMode = "always"
	CacheNever  CacheMode = "never"
)

// Cacheable reports whether one answer may serve many visitors.
func (l *Link) Cacheable() bool { return l.Cache != CacheNever }

// Status says whether a link redirects, and if not, why.
type Status string

// The statuses.
const (
	Active  Status = "active"
	Expired Status = "expired"
)

// Status returns the link's status at now.
func (l *Link) Status(now time.Time) Status {
	if !l.ExpiresAt.IsZero() && !now.Before(l.ExpiresAt) {
		return Expired
	}
	return Active
}

// Possible reports whether any link could have this code, which spares a read for most junk.
func Possible(code string) bool {
	for _, c := range []byte(code) {
		letter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !letter && (c < '0' || c > '9') && c != '-' && c != '_' {
			return false
		}
	}
	return code != "" && len(code) <= MaxCodeLength
}

var idEncoding = base32.NewEncoding("0123456789abcdefghijklmnopqrstuv").WithPadding(base32.NoPadding)

// NewID returns 20 lower-case letters and digits that sort by created: 44 bits of
// milliseconds, then 52 random ones. One index so both lists links by age and finds one by id.
func NewID(created time.Time, random io.Reader) (string, error) {
	var id [12]byte
	if _, err := io.ReadFull(random, id[5:]); err != nil {
		return "", fmt.Errorf("make an id: %w", err)
	}
	const randomBits = 1<<20 - 1
	binary.BigEndian.PutUint64(id[:], uint64(created.UnixMilli())<<20|binary.BigEndian.Uint64(id[:])&randomBits)
	return idEncoding.EncodeToString(id[:]), nil
}
