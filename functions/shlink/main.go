// The shlink function answers Shlink's clients.
package main

import (
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"hop/internal/awslambda"
	"hop/internal/route"
	"hop/internal/shlink"
	"hop/internal/shorten"
)

func main() {
	f := awslambda.Init()
	links, err := shorten.New(f.Settings, f.Store, time.Now)
	awslambda.Check(err)
	lambda.Start(f.HTTP(route.Shlink, shlink.New(links)))
}
