package redirect

import (
	"fmt"
	"html"
	"net/http"
	"strings"

	"hop/internal/web"
)

// page is all that a visitor ever sees of Hop: one heading and one line.
type page struct{ heading, text string }

var (
	home        = page{"Hop", "This is a link shortener. A short link has a code after the slash."}
	notFound    = page{"This link doesn’t exist", "Check it for a typing mistake. Capital letters matter."}
	gone        = page{"This link has expired", "Ask whoever sent it to you for a new one."}
	unavailable = page{"This link can’t be opened right now", "The fault is on our side. Please try again in a moment."}
)

const layout = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="robots" content="noindex">
<title>%[1]s</title>
<style>
body{margin:0;min-height:90vh;display:grid;place-items:center;font:1.0625rem/1.5 system-ui,sans-serif}
main{max-width:28rem;padding:1.5rem;text-align:center}
h1{margin:0 0 .5rem;font-size:1.5rem;line-height:1.25}
p{margin:0;opacity:.75}
</style>
<main><h1>%[1]s</h1><p>%[2]s</p></main>
`

func (p page) write(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, layout, html.EscapeString(p.heading), html.EscapeString(p.text)) // fails only if the client has left
}

// fail answers a visit with a page, or with a problem if the client asks for JSON.
func fail(w http.ResponseWriter, r *http.Request, err error) {
	if strings.Contains(r.Header.Get("Accept"), "json") {
		web.Fail(w, r, err)
		return
	}
	switch status := web.NewProblem(r.Context(), err).Status; status {
	case http.StatusNotFound:
		notFound.write(w, status)
	case http.StatusGone:
		gone.write(w, status)
	default:
		unavailable.write(w, status)
	}
}
