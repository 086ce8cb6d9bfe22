package api

import (
	"cmp"
	"encoding/json"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"hop/internal/fault"
	"hop/internal/link"
	"hop/internal/shorten"
	"hop/internal/store"
)

// Link is a link as the API shows it.
type Link struct {
	ID             string         `json:"id" doc:"Never changes, and never passes to another link."`
	Workspace      string         `json:"workspace"`
	ShortCode      string         `json:"shortCode"`
	ShortURL       string         `json:"shortUrl"`
	Aliases        []string       `json:"aliases,omitempty" doc:"More codes of an imported link."`
	LongURL        string         `json:"longUrl" doc:"Exactly what a visitor gets in Location."`
	Status         link.Status    `json:"status" enum:"active,scheduled,usedUp,expired,held,disabled,blocked,takenDown,deleted"`
	CreatedAt      time.Time      `json:"createdAt"`
	UpdatedAt      time.Time      `json:"updatedAt,omitzero"`
	StartsAt       time.Time      `json:"startsAt,omitzero"`
	ExpiresAt      time.Time      `json:"expiresAt,omitzero"`
	TTL            int64          `json:"ttl,omitempty" doc:"The lifetime in seconds, if the expiry was given that way."`
	Title          string         `json:"title,omitempty"`
	Tags           []string       `json:"tags" nullable:"false"`
	Folder         string         `json:"folder,omitempty"`
	RedirectStatus int            `json:"redirectStatus"`
	Cache          link.CacheMode `json:"cache" enum:"auto,always,never"`
	HasPassword    bool           `json:"hasPassword"`
	MaxClicks      int64          `json:"maxClicks,omitempty"`
	Uses           int64          `json:"uses" doc:"How many of maxClicks are gone."`
	Disabled       bool           `json:"disabled"`
	TakedownReason string         `json:"takedownReason,omitempty"`
	ImportedAt     time.Time      `json:"importedAt,omitzero"`
	ImportedClicks int64          `json:"importedClicks,omitempty" doc:"Its clicks before the import. They are part of clicks in info and lists, and of no report."`
	Version        int64          `json:"version" doc:"Counts the link's changes, from 1."`
}

func (a *API) show(l *link.Link) Link {
	return Link{
		ID: l.ID, Workspace: l.Workspace, ShortCode: l.Code, ShortURL: a.settings.ShortURL(l.Address), LongURL: l.Target,
		Status: l.Status(a.now()), CreatedAt: l.CreatedAt, UpdatedAt: l.UpdatedAt, StartsAt: l.StartsAt, ExpiresAt: l.ExpiresAt, TTL: l.TTL,
		Title: l.Title, Tags: append([]string{}, l.Tags...), Folder: l.Folder, RedirectStatus: l.RedirectStatus,
		Cache: cmp.Or(l.Cache, link.CacheAuto), HasPassword: l.PasswordHash != "", MaxClicks: l.MaxClicks, Uses: l.Uses,
		Disabled: l.Disabled, TakedownReason: l.TakedownReason, Version: l.Version, Aliases: l.Aliases, ImportedAt: l.ImportedAt, ImportedClicks: l.ImportedClicks,
	}
}

func (a *API) respondLink(l *link.Link, err error) (*response[Link], error) {
	if err != nil {
		return nil, err
	}
	return respond(a.show(l), nil)
}

func (a *API) respondLinks(page store.Page[*link.Link], err error) (*response[List[Link]], error) {
	if err != nil {
		return nil, err
	}
	return respond(listOf(page, a.show), nil)
}

// OnLink is a request about one link. It is exported for huma's reflection.
type OnLink struct {
	Code string `path:"code"`
}

// Field is a value that may be left out, or be null.
type Field[T any] struct {
	// value is nil if the field is left out, and zero if it is null.
	value *T
	null  bool
}

// Set returns the Field with that value.
func Set[T any](value T) Field[T] { return Field[T]{value: &value} }

// Null returns the Field that clears its option.
func Null[T any]() Field[T] { return Field[T]{null: true} }

// UnmarshalJSON implements json.Unmarshaler.
func (f *Field[T]) UnmarshalJSON(data []byte) error {
	f.value, f.null = new(T), string(data) == "null"
	return json.Unmarshal(data, f.value)
}

// MarshalJSON implements json.Marshaler.
func (f Field[T]) MarshalJSON() ([]byte, error) { return json.Marshal(f.value) }

// Schema implements huma.SchemaProvider.
func (Field[T]) Schema(r huma.Registry) *huma.Schema {
	s := *r.Schema(reflect.TypeFor[T](), true, "")
	s.Nullable = true
	return &s
}

// Options is the fields of a create and of an edit. In an edit, null clears one.
type Options struct {
	LongURL        Field[string]         `json:"longUrl,omitzero" doc:"The target: http or https, up to 8,000 bytes. A create needs it, here or as url."`
	URL            Field[string]         `json:"url,omitzero" doc:"Another name for longUrl."`
	Title          Field[string]         `json:"title,omitzero" doc:"Up to 500 characters."`
	Tags           Field[[]string]       `json:"tags,omitzero" doc:"Up to 20, of up to 64 characters each."`
	Folder         Field[string]         `json:"folder,omitzero" doc:"Up to 64 characters."`
	TTL            Field[Whole]          `json:"ttl,omitzero" doc:"Seconds from now until the link expires, up to a hundred years."`
	ExpiresAt      Field[string]         `json:"expiresAt,omitzero" doc:"When the link expires, in RFC 3339. Not together with ttl."`
	StartsAt       Field[string]         `json:"startsAt,omitzero" doc:"When the link opens, in RFC 3339."`
	RedirectStatus Field[Whole]          `json:"redirectStatus,omitzero" doc:"301, 302, 307 or 308. The default is 302."`
	Cache          Field[link.CacheMode] `json:"cache,omitzero" doc:"When the cache may serve the link: auto (the default) once it is busy, always or never."`
	Password       Field[string]         `json:"password,omitzero" doc:"Up to 200 characters. It is never shown again."`
	MaxClicks      Field[Whole]          `json:"maxClicks,omitzero" minimum:"1" doc:"How often people may open the link."`
	Disabled       Field[bool]           `json:"disabled,omitzero"`
}

func (o Options) fields() (shorten.Fields, error) {
	f := shorten.Fields{
		URL: cmp.Or(o.LongURL.value, o.URL.value), Title: o.Title.value, Tags: o.Tags.value, Folder: o.Folder.value,
		TTL: (*int64)(o.TTL.value), ExpiresAt: o.ExpiresAt.value, StartsAt: o.StartsAt.value, RedirectStatus: (*int64)(o.RedirectStatus.value),
		Cache: o.Cache.value, Password: o.Password.value, MaxClicks: (*int64)(o.MaxClicks.value), Disabled: o.Disabled.value,
	}
	if o.TTL.null {
		f.TTL, f.ExpiresAt = nil, cmp.Or(f.ExpiresAt, new(""))
	}
	if other := o.URL.value; other != nil && *other != "" && *other != *f.URL {
		if *f.URL != "" {
			return f, fault.New(fault.Invalid, "invalid_url", "longUrl and url differ. Give only one.")
		}
		f.URL = other
	}
	return f, nil
}
