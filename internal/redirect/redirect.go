// Package redirect answers visits to short links, and whatever else no route matches.
// It is on every visitor's path, so it starts fast and imports little.
package redirect

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"hop/internal/click"
	"hop/internal/config"
	"hop/internal/edge"
	"hop/internal/link"
	"hop/internal/review"
	"hop/internal/route"
	"hop/internal/store"
	"hop/internal/web"
)

// trailers is what follows a link in a sentence or in markup, and gets pasted with it.
const trailers = "/.,;:!?)]}>'\"*…’”»。、，！？） \u00a0\u200b"

const robots = "User-agent: *\nDisallow: /api/\nDisallow: /app/\nDisallow: /rest/\n"

var plainText = []string{"text/plain"}

// Recorder counts visits.
type Recorder interface {
	// Record never fails, and holds the redirect up only briefly.
	Record(ctx context.Context, v click.Visit)
}

// Options is what a Handler is made of.
type Options struct {
	Settings *config.Settings
	Store    *store.Store
	Clicks   Recorder
	Queue    review.Queue
	Log      *slog.Logger
	Now      func() time.Time
}

// Handler serves redirects.
type Handler struct {
	Options
	Cache   *Cache
	edge    *edge.Policy
	guesses *guesses
}

// New returns a Handler with nothing cached.
func New(o Options) *Handler {
	return &Handler{Options: o, Cache: NewCache(o.Store, o.Now), edge: edge.NewPolicy(o.Settings.Cache(), o.Store, o.Log), guesses: newGuesses()}
}

// visit is one request for a link.
type visit struct {
	w      http.ResponseWriter
	r      *http.Request
	client web.Client
	link   *link.Link
	now    time.Time
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case strings.HasPrefix(path, "/api/") || r.Method != http.MethodGet && r.Method != http.MethodHead && r.Method != http.MethodPost || route.Methods(path) != nil:
		web.NoRoute(w, r)
	case path == "/app/": // a gateway's {path+} needs at least one character
		http.Redirect(w, r, "/app", http.StatusSeeOther)
	case path == "/robots.txt":
		w.Header()["Content-Type"] = plainText
		_, _ = io.WriteString(w, robots) // fails only if the client has left
	default:
		if err := h.serve(&visit{w: w, r: r, client: web.Origin(h.Settings.OriginSecrets).Client(r)}); err != nil {
			h.fail(w, r, err)
		}
	}
}

func (h *Handler) serve(v *visit) (err error) {
	// No code holds a trailer, so trimming first is the same as a retry after a miss.
	code, preview := strings.CutSuffix(strings.TrimRight(strings.TrimPrefix(v.r.URL.Path, "/"), trailers), "+")
	if v.link, err = h.find(v, code); err != nil {
		return err
	}
	v.now = h.Now()
	if err := h.checkOpen(v); err != nil {
		return err
	}
	posted := v.r.Method == http.MethodPost
	switch {
	case preview && posted:
		return h.report(v)
	case preview:
		return h.preview(v)
	case posted && v.link.PasswordHash == "":
		web.NoRoute(v.w, v.r)
	case v.link.Guarded():
		return h.guard(v)
	default:
		h.send(v, v.link.RedirectStatus)
	}
	return nil
}

func (h *Handler) find(v *visit, code string) (*link.Link, error) {
	if !link.Possible(code) {
		return nil, link.ErrNotFound
	}
	address := link.Address{Code: code}
	if e, ok := h.Cache.fresh(address); ok {
		return e.result()
	}
	network := click.Network(v.client.Address)
	wait, err := h.guesses.turn(network, v.r.UserAgent(), time.Now())
	if err != nil {
		return nil, err
	}
	time.Sleep(wait)
	l, err := h.Cache.Link(v.r.Context(), address)
	missed := errors.Is(err, link.ErrNotFound)
	if h.guesses.settle(network, v.r.UserAgent(), wait > 0, missed, time.Now()); missed && wait > 0 {
		return nil, errGuessing
	}
	return l, err
}

// checkOpen returns the reason why the link cannot be visited, if there is one.
func (h *Handler) checkOpen(v *visit) error {
	rules, err := h.Store.Rules(v.r.Context(), v.now)
	if err != nil {
		return err
	}
	l := v.link
	if blocked := h.Settings.Blocks(rules, l.Host); blocked || l.MaxClicks > 0 {
		l = new(*l) // the cached link is shared
		l.Blocked = blocked
		if err := h.Store.FillUses(v.r.Context(), l); err != nil {
			return err
		}
	}
	if status := l.Status(v.now); status != link.Active {
		return closed[status]
	}
	return nil
}

// send redirects, and has the click counted here or by the cache.
func (h *Handler) send(v *visit, status int) {
	header, l := v.w.Header(), v.link
	header["Location"], header["Content-Type"] = []string{l.Target}, plainText
	// A HEAD gets the same answer as a GET, since a cache may serve either with the other's.
	if seconds := h.edge.Seconds(v.r.Context(), l, v.now); seconds > 0 {
		header.Set("Cache-Control", "max-age=0, s-maxage="+strconv.Itoa(seconds)+", stale-if-error=0")
		header.Set("Content-Type", edge.Ticket(l.Ref))
		header.Set("Cache-Tag", l.ID)
	} else if v.r.Method != http.MethodHead {
		h.Clicks.Record(v.r.Context(), click.Visit{
			Link: l.Ref, Time: v.now, Address: v.client.Address, Country: v.client.Country,
			UserAgent: v.r.UserAgent(), Referer: v.r.Referer(), Query: v.r.URL.RawQuery,
		})
	}
	v.w.WriteHeader(status)
}
