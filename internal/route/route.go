// Package route lists which function answers which request. API Gateway follows
// template.yaml, `hop serve` follows this list, and a test holds the two together.
package route

import "strings"

// Function is a Lambda function, named as its folder is.
type Function string

// The functions that answer HTTP.
const (
	Create Function = "create"
	Stats  Function = "stats"
	// Redirect answers whatever no route matches.
	Redirect Function = "redirect"
)

// Route is a method and a path, in which a {name} stands for one segment.
type Route struct {
	Method   string
	Path     string
	Function Function
}

// All is every route but the default one.
var All = []Route{
	{"POST", "/api/shorten", Create},
	{"GET", "/api/info/{code}", Stats},
	{"GET", "/api/stats/{code}", Stats},
	{"GET", "/api/edge", Stats},
	{"GET", "/api/openapi.json", Stats},
	{"GET", "/health", Stats},
	{"HEAD", "/health", Stats},
}

// Find returns the function that answers a request.
func Find(method, path string) Function {
	for _, r := range All {
		if r.Method == method && r.matches(path) {
			return r.Function
		}
	}
	return Redirect
}

// Methods returns the methods that have a route for path.
func Methods(path string) []string {
	var methods []string
	for _, r := range All {
		if r.matches(path) {
			methods = append(methods, r.Method)
		}
	}
	return methods
}

func (r Route) matches(path string) bool {
	for pattern, more := r.Path, true; more; {
		var want, got string
		var pathHasMore bool
		want, pattern, more = strings.Cut(pattern, "/")
		got, path, pathHasMore = strings.Cut(path, "/")
		isName := strings.HasPrefix(want, "{") && got != "" && got != "." && got != ".."
		if more != pathHasMore || got != want && !isName {
			return false
		}
	}
	return true
}
