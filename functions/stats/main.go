// The stats function answers for info, stats, health and the OpenAPI document.
package main

import (
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"hop/internal/api"
	"hop/internal/awslambda"
	"hop/internal/route"
	"hop/internal/shorten"
)

func main() {
	f := awslambda.Init()
	links, err := shorten.New(f.Settings, f.Store, time.Now)
	awslambda.Check(err)
	lambda.Start(f.HTTP(route.Stats, api.New(links, f.Queue(), nil).Handler(route.Stats)))
}
