// The redirect function answers visits to short links.
package main

import (
	"context"
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"hop/internal/awslambda"
	"hop/internal/edge"
	"hop/internal/recorder"
	"hop/internal/redirect"
	"hop/internal/route"
)

func main() {
	f := awslambda.Init()
	clicks := recorder.New(f.Store, f.Settings.ClickRetention(), f.Meter, f.Log)
	go clicks.Warm()
	handler := &redirect.Handler{
		Links: redirect.NewCache(f.Store, time.Now), Clicks: clicks, Edge: edge.NewPolicy(f.Settings.Cache(), f.Store, f.Log),
		Origin: f.Settings.OriginSecrets, Now: time.Now,
	}
	lambda.StartWithOptions(f.HTTP(route.Redirect, handler), lambda.WithEnableSIGTERM(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond) // Lambda allows 500 ms
		defer cancel()
		clicks.Close(ctx)
	}))
}
