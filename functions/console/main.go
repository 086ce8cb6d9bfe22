// The console function serves the pages.
package main

import (
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"hop/internal/awslambda"
	"hop/internal/console"
	"hop/internal/route"
	"hop/internal/shorten"
	"hop/internal/sqsqueue"
)

func main() {
	f := awslambda.Init()
	links, err := shorten.New(f.Settings, f.Store, time.Now)
	awslambda.Check(err)
	lambda.Start(f.HTTP(route.Console, console.New(links, sqsqueue.Of(f))))
}
