package nav

import (
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/nav/internal/atlas"
	"github.com/lockstep/lockstep/sim/nav/internal/steer"
)

// Agent is a disc that walks. A crowd keeps its numbers to 1/65,536 of a cell.
type Agent struct {
	Position fixed.Vector2
	// Radius is from 1/8 to 4 cells. The agent takes the paths of a unit whose size
	// is its diameter, rounded up.
	Radius fixed.Real
	// Speed is in cells a second, from 0 to 1,000. No agent walks more than two
	// cells in a tick. One with no speed cannot be pushed either.
	Speed fixed.Real

	// The rest is reported by [Crowd.Agent], and ignored by [Crowd.Add].
	Status Status
	Goal   fixed.Vector2 // that of the last [Crowd.MoveTo]
	Moved  fixed.Vector2 // how far it went in the last tick
}

// Status says what an agent is doing.
type Status uint8

// The statuses. An agent that is Idle, Arrived or Unreachable stands, and makes way.
const (
	Idle    Status = iota // it has no order
	Holding               // it stands, and others go round it
	Moving                // it is on its way, or waits for a path
	// Stuck is Moving, with no headway for ten seconds. The agent keeps trying, and
	// is Moving again when it gets on.
	Stuck
	// Arrived is at the goal, or as near as those who stand there leave room for.
	Arrived
	// Unreachable has stopped as near as it can get to a goal with no path to it.
	Unreachable
)

// String returns the name of the constant.
func (s Status) String() string {
	if s > Unreachable {
		return fmt.Sprintf("Status(%d)", s)
	}
	return [...]string{"Idle", "Holding", "Moving", "Stuck", "Arrived", "Unreachable"}[s]
}

func (s Status) walks() bool { return s == Moving || s == Stuck }

func (s Status) settled() bool { return s == Arrived || s == Unreachable }

// The limits of an agent, in its own unit.
const (
	minRadius = steer.One / 8
	maxRadius = MaxSize * steer.One / 2
	maxSpeed  = 1000 * steer.One
	maxStride = 2 * steer.One
	maxPlace  = MaxSide * steer.One
)

// agent is the state of an [Agent].
type agent struct {
	radius   int32       `show:"q16"`
	speed    int32       `show:"q16"`
	goal     steer.Point `show:"q16"`
	target   spot        // the goal's cell, or the nearest that it can reach
	waypoint spot        // the cell that it heads straight for
	beyond   uint32      // the cost from there to the target
	moved    steer.Point `show:"q16"`
	position steer.Point `show:"q16"`
	best     uint32      // the least that it has had left to go
	waited   uint16      // ticks since it last bettered that
	passing  int16       // these four are as in steer.Body
	leeway   int8
	swerve   int8
	side     int8
	status   Status
	aimed    bool // whether it has a target and a waypoint
}

// spot is a cell of a grid, stored small.
type spot struct{ X, Y int16 }

// nowhere is the target of an agent that has none.
var nowhere = spot{-1, -1}

func spotOf(c Cell) spot { return spot{int16(c.X), int16(c.Y)} }

func (s spot) cell() atlas.Cell { return atlas.Cell{X: int32(s.X), Y: int32(s.Y)} }

// placed reports whether a has settled, or holds where it had.
func (a *agent) placed() bool {
	return a.status.settled() || a.status == Holding && a.target != nowhere
}

// size returns the side of the square whose paths a takes.
func (a *agent) size() int32 { return (2*a.radius + steer.One - 1) / steer.One }

// inset is where in its cell the middle of a's square lies.
func (a *agent) inset() int32 { return steer.One - a.size()%2*steer.One/2 }

// cellAt returns the cell that puts a's square closest to p.
func (a *agent) cellAt(p steer.Point) atlas.Cell {
	back := a.inset() - steer.One/2
	return steer.CellAt(p.Sub(steer.Point{X: back, Y: back}))
}

// middle is the inverse of cellAt.
func (a *agent) middle(c atlas.Cell) steer.Point {
	return steer.Point{X: c.X*steer.One + a.inset(), Y: c.Y*steer.One + a.inset()}
}

const extraBits = 32 - steer.Shift

func narrow(x fixed.Real) int32 { return int32(x >> extraBits) }

func widen(x int32) fixed.Real { return fixed.Real(x) << extraBits }

// pointOf returns the point closest to p that a grid can cover.
func pointOf(p fixed.Vector2) steer.Point {
	return steer.Point{X: narrow(p.X.Clamp(0, widen(maxPlace-1))), Y: narrow(p.Y.Clamp(0, widen(maxPlace-1)))}
}

func vectorOf(p steer.Point) fixed.Vector2 { return fixed.Vector2{X: widen(p.X), Y: widen(p.Y)} }
