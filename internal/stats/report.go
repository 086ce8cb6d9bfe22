// Package stats makes reports from rollups, for any period in any time zone.
package stats

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/axiomhq/hyperloglog"

	"hop/internal/click"
	"hop/internal/rollup"
)

// Other is the row for the clicks that a breakdown has no name for.
const Other = "other"

// Store is what reports need of the data model.
type Store interface {
	EachRollup(ctx context.Context, subject rollup.Subject, ranges []rollup.Range, visit func(*rollup.Rollup) error) error
}

// Report is a period's clicks. The series and each breakdown sum to Clicks.
type Report struct {
	Clicks int64
	// Humans and Bots are the period's totals, even when Clicks leaves the bots out.
	Humans, Bots int64
	Visitors     int64
	Series       []Point
	Breakdowns   [click.Dimensions][]Row
}

// Of returns the clicks of one row.
func (r *Report) Of(d click.Dimension, name string) int64 {
	if i := slices.IndexFunc(r.Breakdowns[d], func(row Row) bool { return row.Name == name }); i >= 0 {
		return r.Breakdowns[d][i].Clicks
	}
	return 0
}

// Point is one interval of a series.
type Point struct {
	Start  time.Time `json:"start"`
	Clicks int64     `json:"clicks"`
}

// Row is one line of a breakdown.
type Row struct {
	Name   string `json:"name"`
	Clicks int64  `json:"clicks"`
}

// Read reports on subject. It reads the whole UTC days within p, and quarter-hours
// for the rest. Each item feeds every figure, so they agree even while clicks arrive.
func Read(ctx context.Context, store Store, subject rollup.Subject, p Period, withBots bool) (Report, error) {
	firstDay := p.Start().Add(rollup.DayLength - 1).Truncate(rollup.DayLength)
	lastDay := p.End().Truncate(rollup.DayLength)
	if firstDay.After(lastDay) { // a short day that crosses no UTC midnight
		firstDay, lastDay = p.End(), p.End()
	}
	s := newSum(p, withBots)
	ranges := slices.DeleteFunc([]rollup.Range{
		{Span: rollup.Quarter, From: p.Start(), To: firstDay},
		{Span: rollup.Day, From: firstDay, To: lastDay},
		{Span: rollup.Quarter, From: lastDay, To: p.End()},
	}, func(r rollup.Range) bool { return !r.From.Before(r.To) })
	if err := store.EachRollup(ctx, subject, ranges, s.add); err != nil {
		return Report{}, fmt.Errorf("read rollups: %w", err)
	}
	return s.finish(), nil
}

// sum is a report being added up.
type sum struct {
	report   Report
	period   Period
	withBots bool
	visitors *hyperloglog.Sketch
	names    [click.Dimensions]map[string]int64
}

func newSum(p Period, withBots bool) *sum {
	s := &sum{period: p, withBots: withBots, visitors: rollup.NewSketch()}
	s.report.Series = make([]Point, len(p.bounds)-1)
	for i := range s.report.Series {
		s.report.Series[i].Start = p.bounds[i]
	}
	for d := range s.names {
		s.names[d] = map[string]int64{}
	}
	return s
}

func (s *sum) add(r *rollup.Rollup) error {
	s.report.Humans += r.Humans.Clicks
	s.report.Bots += r.Bots.Clicks
	start := time.Unix(r.Key.Start, 0)
	if err := s.addTally(start, &r.Humans); err != nil || !s.withBots {
		return err
	}
	return s.addTally(start, &r.Bots)
}

func (s *sum) addTally(start time.Time, t *rollup.Tally) error {
	s.report.Clicks += t.Clicks
	for _, q := range t.Quarters {
		s.report.Series[s.period.intervalAt(start.Add(time.Duration(q.Index)*click.Quarter))].Clicks += q.Clicks
	}
	for d, rows := range t.Breakdowns {
		for _, row := range rows {
			s.names[d][row.Name] += row.Clicks
		}
	}
	return s.visitors.Merge(t.Visitors)
}

func (s *sum) finish() Report {
	s.report.Visitors = min(int64(s.visitors.Estimate()), s.report.Clicks)
	for d, names := range s.names {
		s.report.Breakdowns[d] = rank(names, s.report.Clicks)
	}
	return s.report
}

// rank returns the largest rows, then Other for what they lack of total.
func rank(names map[string]int64, total int64) []Row {
	delete(names, Other)
	rows := make([]Row, 0, len(names)+1)
	for name, clicks := range names {
		rows = append(rows, Row{Name: name, Clicks: clicks})
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(a.Name, b.Name)) })
	rows = rows[:min(len(rows), rollup.MaxRows)]
	for _, row := range rows {
		total -= row.Clicks
	}
	if total > 0 {
		rows = append(rows, Row{Name: Other, Clicks: total})
	}
	return rows
}
