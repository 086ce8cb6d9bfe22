package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"hop/internal/edge"
)

// Edge is whether clicks are counted from the cache's log.
type Edge struct {
	Status        edge.Status `json:"status" enum:"on,disabled,waiting,stale,stopped"`
	CacheSeconds  int         `json:"cacheSeconds"`
	FirstDelivery time.Time   `json:"firstDeliveryAt,omitzero" doc:"Edge counting starts four hours later."`
	LastDelivery  time.Time   `json:"lastDeliveryAt,omitzero" doc:"To within ten minutes."`
	TicketlessHit time.Time   `json:"ticketlessHitAt,omitzero" doc:"When the cache last served a redirect that could not be counted."`
}

func (a *API) registerEdge(h huma.API) {
	handle(h, huma.Operation{
		OperationID: "edge", Method: http.MethodGet, Path: "/api/edge", Summary: "Get the state of edge counting", Security: keyRequired,
	}, a.edge, http.StatusUnauthorized, http.StatusForbidden)
}

func (a *API) edge(ctx context.Context, r *Credentials) (*response[Edge], error) {
	caller, err := a.identify(ctx, *r)
	if err == nil {
		err = caller.MustOperate()
	}
	if err != nil {
		return nil, err
	}
	state, err := a.store.EdgeState(ctx)
	return &response[Edge]{Edge{
		Status: a.cache.Status(state, a.now()), CacheSeconds: int(a.cache.Lifetime.Seconds()),
		FirstDelivery: state.FirstDelivery, LastDelivery: state.LastDelivery, TicketlessHit: state.TicketlessHit,
	}}, err
}
