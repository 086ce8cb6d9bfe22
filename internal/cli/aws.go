package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/spf13/cobra"

	"hop/internal/table/dynamo"
)

// tableFlags name a DynamoDB table. Credentials and region come from where the AWS CLI finds them.
type tableFlags struct{ name, endpoint string }

func (f *tableFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "table", os.Getenv("HOP_TABLE"), "the DynamoDB table's `name` (HOP_TABLE)")
	cmd.Flags().StringVar(&f.endpoint, "dynamodb-endpoint", os.Getenv("HOP_DYNAMODB_ENDPOINT"),
		"the `URL` of a DynamoDB other than AWS's (HOP_DYNAMODB_ENDPOINT)")
}

func (f *tableFlags) client(ctx context.Context) (*dynamodb.Client, error) {
	if f.name == "" {
		return nil, errors.New("name the table with --table")
	}
	cfg, err := awsconfig.LoadDefaultConfig(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the AWS configuration: %w", err)
	}
	if cfg.Region == "" {
		return nil, errors.New("no AWS region is set: set AWS_REGION")
	}
	return dynamodb.NewFromConfig(cfg, dynamo.Options(f.endpoint)), nil
}

func (f *tableFlags) open(ctx context.Context) (*dynamo.Table, error) {
	client, err := f.client(ctx)
	if err != nil {
		return nil, err
	}
	return dynamo.New(client, f.name), nil
}
