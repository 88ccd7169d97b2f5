package rollback

import (
	"time"

	"github.com/lockstep/lockstep/internal/base/laps"
)

// Stopwatch is a [Watcher] that times a session's work, and changes no result.
// While it watches, parallel systems run one at a time, so that each has a time
// of its own. The zero value is ready. A session has one at most: the last that it
// was given. Read it on the goroutine that calls Advance, or a client's Update.
type Stopwatch[W any] struct{ c clocks }

// Timings is what a [Stopwatch] has measured.
type Timings struct {
	// Advance is all of the work below, for each call that had any: what the
	// simulation costs a frame online, and a tick offline. It includes the watchers.
	Advance Timing
	// First is of ticks that ran for the first time, and Again of those that a
	// rollback re-simulated.
	First, Again StepTimings
	// Restore is the copy with which a rollback starts.
	Restore Timing
	// Checksum is the hash of a verified tick, with the audit for untracked writes.
	Checksum Timing
}

// StepTimings is the cost of simulating a tick.
type StepTimings struct {
	// Step is the game's Step and Over, and Snapshot the copy that is then kept.
	Step, Snapshot Timing
	// Systems are the parts of Step, in the order in which they first ran. Each has
	// the time since the one before. See sim.Tick.AfterSystem.
	Systems []Timing
}

// Timing sums up the runs of one piece of work, in wall-clock time.
type Timing struct {
	Name  string
	Count int64
	// P99 is the 99th percentile, and up to 3.2% too high.
	Mean, P99, Worst time.Duration
	// WorstTick is the tick of the slowest run.
	WorstTick int64
}

// Timings returns what was measured since the start or the last Reset.
func (s *Stopwatch[W]) Timings() Timings {
	c := &s.c
	return Timings{
		Advance: Timing(c.advance.Timing("Advance")), First: c.first.timings(), Again: c.again.timings(),
		Restore: Timing(c.restore.Timing("restore")), Checksum: Timing(c.checksum.Timing("checksum")),
	}
}

// Reset forgets all that was measured.
func (s *Stopwatch[W]) Reset() { s.c = clocks{} }

// String returns a table, as the command "replay profile" prints one.
func (t Timings) String() string {
	var table laps.Table
	steps := func(title string, s StepTimings) {
		if s.Step.Count > 0 {
			table.Heading(title)
		}
		table.Add(2, laps.Timing(s.Step))
		for _, system := range s.Systems {
			table.Add(3, laps.Timing(system))
		}
		table.Add(2, laps.Timing(s.Snapshot))
	}
	table.Add(0, laps.Timing(t.Advance))
	steps("  first runs", t.First)
	steps("  re-simulation", t.Again)
	table.Add(1, laps.Timing(t.Restore), laps.Timing(t.Checksum))
	return table.String()
}

func (s *Stopwatch[W]) attach(to anySession) { to.timeWith(&s.c) }
func (*Stopwatch[W]) beforeStep(*W)          {}
func (*Stopwatch[W]) afterStep(*W, int64)    {}
func (*Stopwatch[W]) verified(int64)         {}
func (*Stopwatch[W]) skipTo(int64)           {}
func (*Stopwatch[W]) rewind(int64)           {}

func (s *Session[W, I]) timeWith(c *clocks) { s.clocks = c }

type clocks struct {
	advance, restore, checksum laps.Series
	first, again               stepClocks
}

// now reads the clock only for a session that is timed.
func (c *clocks) now() time.Time {
	if c == nil {
		return time.Time{}
	}
	return time.Now()
}

type stepClocks struct {
	laps.Steps
	snapshot laps.Series
}

func (c *stepClocks) timings() StepTimings {
	step, systems := c.Timings()
	t := StepTimings{Step: Timing(step), Snapshot: Timing(c.snapshot.Timing("snapshot"))}
	for _, system := range systems {
		t.Systems = append(t.Systems, Timing(system))
	}
	return t
}
