package trace

import (
	"bytes"
	"math/big"
	"strings"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/world/inspect"
)

// Change is one change of a place. Its strings are printable.
type Change struct {
	Tick   int64  `json:"tick"`
	System string `json:"system"`
	Path   string `json:"path"`
	From   string `json:"from"`
	To     string `json:"to"`

	Moment Moment `json:"-"` // the first that shows it
}

// Number returns the number that the text of a scalar stands for, or nil. An angle is
// in degrees, and true is 1.
func Number(scalar string) *big.Rat {
	switch scalar {
	case "false":
		scalar = "0"
	case "true":
		scalar = "1"
	}
	n, _ := new(big.Rat).SetString(strings.TrimSuffix(scalar, "°"))
	return n
}

// Sign returns 1 for a number that rose, -1 for one that fell, and 0 for anything else.
func (c *Change) Sign() int {
	if from, to := Number(c.From), Number(c.To); from != nil && to != nil {
		return to.Cmp(from)
	}
	return 0
}

// Follower looks at one path of a walker's world. It encodes only the parts that the
// path reaches, and of a column only the row, so a look costs the same in any world.
type Follower struct {
	walker     *Walker
	path       *inspect.Path
	excerpt    func(dst []byte) []byte
	now, spare []byte
	world      *inspect.World // of now
}

// Follow returns a follower that has looked once. The walker must have a world.
func (w *Walker) Follow(path *inspect.Path) *Follower {
	f := &Follower{walker: w, path: path, excerpt: w.world.Excerpter(path.Parts(), path.Owner())}
	f.Look()
	return f
}

// Look reads the walker's world again, and reports whether the place may have changed.
func (f *Follower) Look() bool {
	f.spare = f.excerpt(f.spare)
	if bytes.Equal(f.spare, f.now) {
		return false
	}
	f.now, f.spare = f.spare, f.now
	f.world = f.walker.r.Schema.Own(f.now)
	return true
}

// Item returns the place as it was at the last look. It is valid until the next.
func (f *Follower) Item() inspect.Item { return f.path.Find(f.world) }

// Step plays the next tick, and calls visit with each change of the place, in the order
// of the systems. If that returns false, it hears no more of the tick.
func (f *Follower) Step(visit func(Change) bool) error {
	w, ran, more := f.walker, 0, true
	return w.Step(func(system string) {
		ran++
		before := f.world
		if !f.Look() || !more {
			return
		}
		at := Moment{w.tick, ran}
		if system == Rest || system == Recorded {
			at.System = 0
		}
		f.path.Changes(before, f.world, func(c inspect.Change) bool {
			more = visit(Change{w.tick, text.Line(system), c.Path, c.From.Text(), c.To.Text(), at})
			return more
		})
	})
}
