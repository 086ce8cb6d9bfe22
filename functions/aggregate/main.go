// The aggregate function adds the stream's click batches to the rollups.
package main

import (
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"hop/internal/aggregate"
	"hop/internal/awslambda"
)

func main() {
	f := awslambda.Init()
	lambda.Start(f.ClickStream(aggregate.New(f.Store, time.Now, f.Settings.ClickRetention()).Apply))
}
