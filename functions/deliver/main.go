// The deliver function takes the queue's webhooks to their receivers.
package main

import (
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"hop/internal/awslambda"
	"hop/internal/courier"
	"hop/internal/shorten"
	"hop/internal/sqsqueue"
)

func main() {
	f := awslambda.Init()
	links, err := shorten.New(f.Settings, f.Store, time.Now)
	awslambda.Check(err)
	queue := sqsqueue.Of(f)
	lambda.Start(queue.Handler(courier.New(links, queue, courier.Internet).Deliver, f.Log))
}
