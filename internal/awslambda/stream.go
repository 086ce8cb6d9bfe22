package awslambda

import (
	"context"

	"github.com/aws/aws-lambda-go/events"

	"hop/internal/click"
	"hop/internal/metrics"
	"hop/internal/store"
	"hop/internal/table/dynamo"
)

// StreamHandler takes records from DynamoDB Streams.
type StreamHandler = func(context.Context, events.DynamoDBEvent) (events.DynamoDBEventResponse, error)

// ClickStream returns the Lambda handler that hands the stream's new batches to apply.
// Lambda delivers again from the first record that is reported as failed. A record that
// cannot be read does not keep the others from being applied, and ends in the failure bucket.
func (f Function) ClickStream(apply func(context.Context, []click.Batch) error) StreamHandler {
	return func(ctx context.Context, event events.DynamoDBEvent) (response events.DynamoDBEventResponse, _ error) {
		ctx, cancel := leavingTime(ctx)
		defer cancel()
		fail := func(record events.DynamoDBEventRecord, err error) {
			f.Log.Error("clicks are not counted yet", "sequenceNumber", record.Change.SequenceNumber, "error", err)
			f.Meter.Add(metrics.AggregateFailures, 1)
			response.BatchItemFailures = append(response.BatchItemFailures,
				events.DynamoDBBatchItemFailure{ItemIdentifier: record.Change.SequenceNumber})
		}
		var batches []click.Batch
		for _, record := range event.Records {
			if !dynamo.HasTopic(record, store.ClicksTopic) {
				continue // the template's filter drops these, but an emulator may not
			}
			if batch, err := decodeRecord(record); err != nil {
				fail(record, err)
			} else {
				batches = append(batches, batch)
			}
		}
		if err := apply(ctx, batches); err != nil {
			fail(event.Records[0], err)
		}
		return response, nil
	}
}

func decodeRecord(record events.DynamoDBEventRecord) (click.Batch, error) {
	item, err := dynamo.FromStream(record)
	if err != nil {
		return click.Batch{}, err
	}
	return store.DecodeBatch(item)
}
