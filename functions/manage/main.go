// The manage function answers for editing links, teams and moderation.
package main

import (
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"hop/internal/api"
	"hop/internal/awslambda"
	"hop/internal/route"
)

func main() {
	f := awslambda.Init()
	a, err := api.New(f.Settings, f.Store, f.Queue(), time.Now)
	awslambda.Check(err)
	lambda.Start(f.HTTP(route.Manage, a.Handler(route.Manage)))
}
