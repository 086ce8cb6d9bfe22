// Package metrics names the figures that Hop counts itself.
package metrics

// Metric is a counter's name in CloudWatch's Hop namespace.
type Metric string

// The counters. Each is billed by the month, so none has dimensions.
const (
	// ClicksDeferred counts clicks that were not stored yet when their redirect was sent.
	ClicksDeferred Metric = "ClicksDeferred"
	// ClicksLost counts clicks that Hop gave up on.
	ClicksLost Metric = "ClicksLost"
)

// Meter takes counts. It is safe for concurrent use.
type Meter interface {
	Add(m Metric, n int)
}
