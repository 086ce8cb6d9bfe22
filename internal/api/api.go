// Package api is Hop's JSON API. Each function serves its own routes, and all
// share one OpenAPI document, made from the same definitions.
package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"hop/internal/auth"
	"hop/internal/config"
	"hop/internal/edge"
	"hop/internal/fault"
	"hop/internal/route"
	"hop/internal/shorten"
	"hop/internal/store"
	"hop/internal/target"
	"hop/internal/web"
)

// API holds what the operations need.
type API struct {
	store   *store.Store
	auth    *auth.Authenticator
	shorten *shorten.Service
	baseURL string
	cache   edge.Cache
	now     func() time.Time
	// document is made on first use, to keep it out of start-up.
	document func() ([]byte, error)
}

// New returns the API on st.
func New(settings config.Settings, st *store.Store, now func() time.Time) (*API, error) {
	a := &API{store: st, auth: auth.New(st, settings.AdminKey), baseURL: settings.BaseURL, cache: settings.Cache(), now: now}
	a.shorten = &shorten.Service{Store: st, Now: now, Random: rand.Reader, CodeLength: settings.CodeLength, Public: settings.Public}
	a.document = sync.OnceValues(a.describe)
	if settings.BaseURL != "" {
		var err error
		if a.shorten.Own, err = target.NewOwn(settings.BaseURL, cmp.Or(settings.AssignedURL, settings.BaseURL)); err != nil {
			return nil, fmt.Errorf("HOP_BASE_URL: %w", err)
		}
	}
	return a, nil
}

// Handler returns the handler of function's routes.
func (a *API) Handler(function route.Function) http.Handler {
	mux := http.NewServeMux()
	a.register(humago.New(mux, humaConfig()), function)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A gateway's idea of a match can be looser, and the mux would answer with a redirect or plain text.
		if route.Find(r.Method, r.URL.Path) != function {
			web.NoRoute(w, r)
		} else if err := prepare(r); err != nil {
			web.Fail(w, r, err)
		} else {
			r.URL.RawPath = "" // as on AWS, where the path comes decoded
			mux.ServeHTTP(w, r)
		}
	})
}

func (a *API) register(h huma.API, function route.Function) {
	switch function {
	case route.Create:
		a.registerCreate(h)
	case route.Stats:
		a.registerStats(h)
		a.registerService(h)
		a.registerEdge(h)
	case route.Redirect:
	}
}

func humaConfig() huma.Config {
	c := huma.DefaultConfig("Hop", "1")
	c.Info.Description = "A URL shortener. Errors are application/problem+json, with a stable code."
	c.OpenAPIPath, c.DocsPath, c.SchemasPath, c.CreateHooks = "", "", "", nil
	c.RejectUnknownQueryParameters = true // a misspelt tz must not quietly give UTC
	c.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"key": {Type: "http", Scheme: "bearer", Description: "The admin key, or for one anonymous link its manageToken."},
	}
	return c
}

// The two kinds of an operation's Security.
var (
	keyRequired = []map[string][]string{{"key": {}}}
	keyOptional = []map[string][]string{{"key": {}}, {}}
)

// handle registers an operation whose errors become problems. refusals are the
// 4xx statuses that it documents.
func handle[In, Out any](h huma.API, op huma.Operation, run func(context.Context, *In) (*Out, error), refusals ...int) {
	op.MaxBodyBytes = MaxBody + 1 // prepare has enforced the limit
	op.Errors = append(refusals, http.StatusServiceUnavailable)
	if op.Responses == nil {
		op.Responses = map[string]*huma.Response{}
	}
	huma.Register(h, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := run(ctx, in)
		if err != nil {
			return nil, web.NewProblem(ctx, err)
		}
		return out, nil
	})
	delete(op.Responses, "422") // huma documents it, and Hop answers 400 instead
}

// Credentials is the part of a request that says who sent it. It is exported for huma's reflection.
type Credentials struct {
	Authorization string `header:"Authorization" hidden:"true"`
}

func (a *API) identify(ctx context.Context, c Credentials) (auth.Caller, error) {
	if a.baseURL == "" { // between the two passes of a first deploy
		return auth.Caller{}, fault.New(fault.Unavailable, "not_configured", "HOP_BASE_URL is not set. Finish the deploy.")
	}
	return a.auth.Identify(ctx, c.Authorization)
}
