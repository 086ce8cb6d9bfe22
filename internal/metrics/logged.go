package metrics

import "log/slog"

// Logged is a Meter that writes each count to the log.
type Logged struct{ Log *slog.Logger }

// Add implements Meter.
func (l Logged) Add(m Metric, n int) { l.Log.Error("metric", string(m), n) }
