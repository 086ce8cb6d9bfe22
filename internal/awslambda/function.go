// Package awslambda puts Hop's handlers on Lambda.
package awslambda

import (
	"errors"
	"log/slog"
	"os"
	"time"

	"hop/internal/config"
	"hop/internal/metrics"
	"hop/internal/store"
	"hop/internal/table/dynamo"
)

// Function is what every function starts with.
type Function struct {
	Settings config.Settings
	Store    *store.Store
	Log      *slog.Logger
	Meter    metrics.Meter
}

// Init reads the function's environment. It makes no call to AWS.
func Init() Function {
	settings, err := config.Load(os.Environ())
	if err == nil && settings.Table == "" {
		err = errors.New("HOP_TABLE is not set")
	}
	Check(err)
	return Function{
		Settings: settings,
		Store:    store.New(dynamo.New(dynamo.LambdaClient(settings.DynamoDBEndpoint), settings.Table)),
		Log:      settings.Logger(os.Stdout),
		Meter:    metrics.Embedded{Log: unfiltered(), Now: time.Now},
	}
}

// Check ends a function that cannot start.
func Check(err error) {
	if err != nil {
		unfiltered().Error("cannot start", "error", err)
		os.Exit(1)
	}
}

func unfiltered() *slog.Logger { return slog.New(slog.NewJSONHandler(os.Stdout, nil)) }
