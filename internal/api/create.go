package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"hop/internal/fault"
	"hop/internal/link"
	"hop/internal/shorten"
)

// NewLink is the body of a create.
type NewLink struct {
	LongURL        string         `json:"longUrl,omitempty" example:"https://go.dev/doc/" doc:"The target: http or https, up to 8,000 bytes. Required, here or as url."`
	URL            string         `json:"url,omitempty" doc:"Another name for longUrl."`
	CustomCode     string         `json:"customCode,omitempty" doc:"Letters, digits, - and _: 1 to 64 with a key, 4 to 20 without."`
	TTL            *Whole         `json:"ttl,omitempty" doc:"Seconds until the link expires, up to a hundred years."`
	ExpiresAt      string         `json:"expiresAt,omitempty" doc:"When the link expires, in RFC 3339. Not together with ttl."`
	Reuse          bool           `json:"reuse,omitempty" doc:"Return the active link that this same request made before. Needs a key."`
	Title          string         `json:"title,omitempty" doc:"Up to 500 characters."`
	Tags           []string       `json:"tags,omitempty" doc:"Up to 20, of up to 64 characters each."`
	RedirectStatus Whole          `json:"redirectStatus,omitempty" doc:"301, 302, 307 or 308. The default is 302."`
	Cache          link.CacheMode `json:"cache,omitempty" doc:"When the cache may serve the link: auto (the default) once it is busy, always or never."`
}

// CreatedLink is the answer to a create.
type CreatedLink struct {
	Link
	ManageToken string `json:"manageToken,omitempty" doc:"For an anonymous link, the key to it alone. It is shown only here."`
}

type createRequest struct {
	Credentials
	Body NewLink
}

type createResponse struct {
	Status int
	Body   CreatedLink
}

func (a *API) registerCreate(h huma.API) {
	created := h.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[CreatedLink](), true, "")
	handle(h, huma.Operation{
		OperationID: "shorten", Method: http.MethodPost, Path: "/api/shorten", Summary: "Make a short link",
		DefaultStatus: http.StatusCreated, Security: keyOptional,
		Responses: map[string]*huma.Response{
			"200": {Description: "reuse found the link", Content: map[string]*huma.MediaType{"application/json": {Schema: created}}},
		},
	}, a.create, http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusConflict, http.StatusRequestEntityTooLarge)
}

func (a *API) create(ctx context.Context, r *createRequest) (*createResponse, error) {
	caller, err := a.identify(ctx, r.Credentials)
	if err != nil {
		return nil, err
	}
	request, err := r.Body.request()
	if err != nil {
		return nil, err
	}
	result, err := a.shorten.Create(ctx, caller, request)
	if err != nil {
		return nil, err
	}
	out := &createResponse{Status: http.StatusCreated, Body: CreatedLink{Link: a.show(result.Link), ManageToken: result.ManageToken}}
	if result.Reused {
		out.Status = http.StatusOK
	}
	return out, nil
}

func (n NewLink) request() (shorten.Request, error) {
	url := cmp.Or(n.LongURL, n.URL)
	if url == "" {
		return shorten.Request{}, fault.New(fault.Invalid, "invalid_url", "longUrl is required.")
	}
	if n.URL != "" && n.URL != url {
		return shorten.Request{}, fault.New(fault.Invalid, "invalid_url", "longUrl and url differ. Give only one.")
	}
	return shorten.Request{
		URL: url, CustomCode: n.CustomCode, Reuse: n.Reuse, Title: n.Title, Tags: n.Tags,
		RedirectStatus: int(n.RedirectStatus), TTL: (*int64)(n.TTL), ExpiresAt: n.ExpiresAt, Cache: n.Cache,
	}, nil
}
