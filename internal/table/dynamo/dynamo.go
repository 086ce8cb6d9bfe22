// Package dynamo is Hop's table on DynamoDB.
package dynamo

import (
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"hop/internal/table"
)

// Table implements table.Table.
type Table struct {
	client *dynamodb.Client
	name   *string
}

// New returns the table of that name, which has template.yaml's keys and index.
func New(client *dynamodb.Client, name string) *Table {
	return &Table{client: client, name: &name}
}

// Options aims a client at endpoint, unless that is empty, and makes it give up
// soon: a visitor is better served by a quick 503 than by a long wait.
func Options(endpoint string) func(*dynamodb.Options) {
	return func(o *dynamodb.Options) {
		if endpoint != "" {
			o.BaseEndpoint = &endpoint
		}
		o.HTTPClient = awshttp.NewBuildableClient().WithTimeout(5 * time.Second)
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts = 3
			o.MaxBackoff = 50 * time.Millisecond
			o.RateLimiter = ratelimit.None
		})
	}
}

// classify turns a write's error into one of the table's.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if isConflict(err) {
		return table.ErrConflict
	}
	return unavailable(err)
}

func unavailable(err error) error { return fmt.Errorf("%w (%w)", table.ErrUnavailable, err) }

func isConflict(err error) bool {
	if cancelled, ok := errors.AsType[*types.TransactionCanceledException](err); ok {
		for _, reason := range cancelled.CancellationReasons {
			if code := aws.ToString(reason.Code); code == "ConditionalCheckFailed" || code == "TransactionConflict" {
				return true
			}
		}
	}
	_, failed := errors.AsType[*types.ConditionalCheckFailedException](err)
	_, contended := errors.AsType[*types.TransactionConflictException](err)
	return failed || contended
}
