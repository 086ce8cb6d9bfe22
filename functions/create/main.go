// The create function makes links.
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
	lambda.Start(f.HTTP(route.Create, api.New(links, f.Queue(), nil).Handler(route.Create)))
}
