package api

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"hop/internal/route"
)

// healthTimeout makes a table that hangs a 503, before the prober gives up.
const healthTimeout = 2 * time.Second

// Health is the answer of a Hop that works.
type Health struct {
	Status string `json:"status" enum:"ok"`
}

func (a *API) registerService(h huma.API) {
	// The mux gives HEAD to a GET route. Monitors add parameters to defeat caches.
	handle(h, huma.Operation{
		OperationID: "health", Method: http.MethodGet, Path: "/health", Summary: "Check that the table answers", SkipValidateParams: true,
	}, a.health)
	handle(h, huma.Operation{
		OperationID: "openapi", Method: http.MethodGet, Path: "/api/openapi.json", Summary: "Get this document", SkipValidateParams: true,
	}, a.openAPI)
}

func (a *API) health(ctx context.Context, _ *struct{}) (*response[Health], error) {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	return &response[Health]{Health{Status: "ok"}}, a.store.Ping(ctx)
}

func (a *API) openAPI(context.Context, *struct{}) (*response[json.RawMessage], error) {
	document, err := a.document()
	return &response[json.RawMessage]{document}, err
}

// describe makes the document of all functions' routes.
func (a *API) describe() ([]byte, error) {
	h := humago.New(http.NewServeMux(), humaConfig())
	a.register(h, route.Create)
	a.register(h, route.Stats)
	describeRedirect(h.OpenAPI())
	if a.baseURL != "" {
		h.OpenAPI().Servers = []*huma.Server{{URL: a.baseURL}}
	}
	return json.Marshal(h.OpenAPI())
}

// describeRedirect adds the one route that huma does not serve.
func describeRedirect(document *huma.OpenAPI) {
	text := &huma.Schema{Type: huma.TypeString}
	responses := map[string]*huma.Response{
		"404": {Description: "There is no such link"},
		"410": {Description: "The link has expired"},
		"503": {Description: "The table is not answering"},
	}
	for _, status := range []string{"301", "302", "307", "308"} {
		responses[status] = &huma.Response{Description: "The link's redirect", Headers: map[string]*huma.Header{"Location": {Schema: text}}}
	}
	document.AddOperation(&huma.Operation{
		OperationID: "visit", Method: http.MethodGet, Path: "/{code}", Summary: "Follow a short link",
		Description: "A GET is a click. A HEAD gets the same answer, and is not.",
		Parameters:  []*huma.Param{{Name: "code", In: "path", Required: true, Schema: text}},
		Responses:   responses,
	})
}
