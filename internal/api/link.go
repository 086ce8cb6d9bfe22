package api

import (
	"cmp"
	"context"
	"time"

	"hop/internal/auth"
	"hop/internal/link"
)

// Link is a link as the API shows it.
type Link struct {
	ID             string         `json:"id" doc:"Never changes, and never passes to another link."`
	ShortCode      string         `json:"shortCode"`
	ShortURL       string         `json:"shortUrl"`
	LongURL        string         `json:"longUrl" doc:"Exactly what a visitor gets in Location."`
	Status         link.Status    `json:"status" enum:"active,expired"`
	CreatedAt      time.Time      `json:"createdAt"`
	ExpiresAt      time.Time      `json:"expiresAt,omitzero"`
	TTL            int64          `json:"ttl,omitempty" doc:"The lifetime in seconds, if the expiry was given that way."`
	Title          string         `json:"title,omitempty"`
	Tags           []string       `json:"tags" nullable:"false"`
	RedirectStatus int            `json:"redirectStatus"`
	Cache          link.CacheMode `json:"cache" enum:"auto,always,never"`
	Version        int64          `json:"version" doc:"Counts the link's changes, from 1."`
}

func (a *API) show(l *link.Link) Link {
	return Link{
		ID: l.ID, ShortCode: l.Code, ShortURL: a.baseURL + "/" + l.Code, LongURL: l.Target,
		Status: l.Status(a.now()), CreatedAt: l.CreatedAt, ExpiresAt: l.ExpiresAt, TTL: l.TTL,
		Title: l.Title, Tags: append([]string{}, l.Tags...), RedirectStatus: l.RedirectStatus, Version: l.Version,
		Cache: cmp.Or(l.Cache, link.CacheAuto),
	}
}

// LinkRequest is a request about one link. It is exported for huma's reflection.
type LinkRequest struct {
	Credentials
	Code string `path:"code"`
}

// find returns the link that r names, if its caller may see it.
func (a *API) find(ctx context.Context, r LinkRequest) (*link.Link, error) {
	caller, err := a.identify(ctx, r.Credentials)
	if err != nil {
		return nil, err
	}
	if caller.Anonymous() {
		return nil, auth.ErrKeyRequired
	}
	l, err := a.store.Link(ctx, link.Address{Code: r.Code})
	if err != nil {
		return nil, err
	}
	if !caller.Sees(l) {
		return nil, link.ErrNotFound
	}
	return l, nil
}
