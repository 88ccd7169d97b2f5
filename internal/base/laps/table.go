package laps

import (
	"fmt"
	"strings"
	"time"

	"github.com/lockstep/lockstep/internal/base/text"
)

// Table writes timings in columns. The zero value is empty.
type Table struct{ rows []row }

type row struct {
	Timing
	depth   int
	heading bool
}

// Heading starts a part of the table.
func (t *Table) Heading(title string) { t.rows = append(t.rows, row{Timing{Name: title}, 0, true}) }

// Add indents timings by depth, and leaves out those of work that never ran.
func (t *Table) Add(depth int, timings ...Timing) {
	for _, timing := range timings {
		if timing.Count > 0 {
			t.rows = append(t.rows, row{timing, depth, false})
		}
	}
}

func (r row) label() string { return strings.Repeat("  ", r.depth) + text.Line(r.Name) }

// String has the names last, so that their width does not matter.
func (t *Table) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%9s %9s %9s %9s %9s\n", "runs", "mean µs", "p99 µs", "worst µs", "on tick")
	micro := func(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
	for _, r := range t.rows {
		if r.heading {
			fmt.Fprintf(&b, "%49s  %s\n", "", r.label())
		} else {
			fmt.Fprintf(&b, "%9d %9.1f %9.1f %9.1f %9d  %s\n", r.Count, micro(r.Mean), micro(r.P99), micro(r.Worst), r.WorstTick, r.label())
		}
	}
	return b.String()
}
