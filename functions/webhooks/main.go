// The webhooks function answers for webhooks and their deliveries.
package main

import (
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"hop/internal/api"
	"hop/internal/awslambda"
	"hop/internal/route"
	"hop/internal/shorten"
	"hop/internal/sqsqueue"
)

func main() {
	f := awslambda.Init()
	links, err := shorten.New(f.Settings, f.Store, time.Now)
	awslambda.Check(err)
	lambda.Start(f.HTTP(route.Webhooks, api.New(links, f.Queue(), sqsqueue.Of(f)).Handler(route.Webhooks)))
}
