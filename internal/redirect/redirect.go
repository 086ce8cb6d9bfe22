// Package redirect answers visits to short links, and whatever else no route matches.
// It is on every visitor's path, so it starts fast and imports little.
package redirect

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"hop/internal/click"
	"hop/internal/edge"
	"hop/internal/fault"
	"hop/internal/link"
	"hop/internal/web"
)

// trailers is what follows a link in a sentence or in markup, and gets pasted with it.
const trailers = "/.,;:!?)]}>'\"*…’”»。、，！？） \u00a0\u200b"

const robots = "User-agent: *\nDisallow: /api/\nDisallow: /app/\nDisallow: /rest/\n"

var (
	errExpired = fault.New(fault.Gone, "link_expired", "This link has expired.")
	plainText  = []string{"text/plain"}
)

// Recorder counts visits.
type Recorder interface {
	// Record never fails, and holds the redirect up only briefly.
	Record(ctx context.Context, v click.Visit)
}

// Handler serves redirects.
type Handler struct {
	Links  Links
	Clicks Recorder
	Edge   *edge.Policy
	Origin web.Origin
	Now    func() time.Time
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := r.URL.Path
	switch {
	case strings.HasPrefix(path, "/api/") || r.Method != http.MethodGet && r.Method != http.MethodHead:
		web.NoRoute(w, r)
	case path == "/":
		home.write(w, http.StatusOK)
	case path == "/robots.txt":
		w.Header()["Content-Type"] = plainText
		_, _ = io.WriteString(w, robots) // fails only if the client has left
	default:
		if err := h.visit(w, r); err != nil {
			fail(w, r, err)
		}
	}
}

func (h *Handler) visit(w http.ResponseWriter, r *http.Request) error {
	// No code holds a trailer, so trimming first is the same as a retry after a miss.
	code := strings.TrimRight(strings.TrimPrefix(r.URL.Path, "/"), trailers)
	if !link.Possible(code) {
		return link.ErrNotFound
	}
	l, err := h.Links.Link(r.Context(), link.Address{Code: code})
	if err != nil {
		return err
	}
	now := h.Now()
	if l.Status(now) == link.Expired {
		return errExpired
	}
	header := w.Header()
	header["Location"], header["Content-Type"] = []string{l.Target}, plainText
	// A HEAD gets the same answer as a GET, since a cache may serve either with the other's.
	if seconds := h.Edge.Seconds(r.Context(), l, now); seconds > 0 {
		header.Set("Cache-Control", "max-age=0, s-maxage="+strconv.Itoa(seconds)+", stale-if-error=0")
		header.Set("Content-Type", edge.Ticket(l.Ref))
	} else if r.Method == http.MethodGet {
		client := h.Origin.Client(r)
		h.Clicks.Record(r.Context(), click.Visit{
			Link: l.Ref, Time: now, Address: client.Address, Country: client.Country,
			UserAgent: r.UserAgent(), Referer: r.Referer(),
		})
	}
	w.WriteHeader(l.RedirectStatus)
	return nil
}
