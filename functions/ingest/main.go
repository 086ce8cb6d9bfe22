// The ingest function counts the clicks in CloudFront's logs.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"hop/internal/awslambda"
	"hop/internal/logbucket"
)

func main() {
	f := awslambda.Init()
	lambda.Start(logbucket.New(f, s3.NewFromConfig(awslambda.Config())))
}
