package nav

import (
	"math"

	"github.com/lockstep/lockstep/sim/nav/internal/atlas"
	"github.com/lockstep/lockstep/sim/nav/internal/steer"
)

// stuckAfter is the seconds without headway that make an agent [Stuck].
const stuckAfter = 10

// judge updates the status of an agent that has walked.
func (s *stepper) judge(a *agent, b *steer.Body) {
	if s.hasArrived(a, b) {
		status := Arrived
		if !a.covers(a.target.cell(), steer.CellAt(a.goal)) {
			status = Unreachable
		}
		*a = a.halted(status)
		return
	}
	// Half a radius is headway, or for a very slow agent what it walks in a second.
	headway := b.Left < a.best && a.best-b.Left >= max(costOf(min(a.radius/2, a.speed)), 1)
	// Swept far back, or on a new way round, it has a new mark to better.
	if headway || b.Left-min(a.best, b.Left) > 16*atlas.Straight {
		a.best = b.Left
	}
	switch {
	case b.MetGroup && b.Velocity.Within(b.Stride/2):
		// Worming into its own group, as in a full corridor, soon counts as being there.
		a.wait(4)
	case headway:
		a.status, a.waited = Moving, 0
	case !b.Unhindered:
		s.stall(a)
	}
}

func (a *agent) wait(ticks uint16) { a.waited = min(a.waited, math.MaxUint16-ticks) + ticks }

func (s *stepper) stall(a *agent) {
	a.wait(1)
	if int32(a.waited) >= stuckAfter*s.rate {
		a.status = Stuck
	}
}

// covers reports whether a's square, at a cell, covers c.
func (a *agent) covers(at, c atlas.Cell) bool {
	size := a.size()
	return uint32(c.X-at.X+(size-1)/2) < uint32(size) && uint32(c.Y-at.Y+(size-1)/2) < uint32(size)
}

// hasArrived reports whether a is at the end of its way, or is up against those who
// stand there and within the disc that its group needs. That disc grows while the
// agent gets no closer, since walls and strangers may take up any part of it.
func (s *stepper) hasArrived(a *agent, b *steer.Body) bool {
	if a.waypoint == a.target {
		if end, _ := s.aimPoint(a); b.MetHolder || end.Sub(a.position).Within(a.radius/16) {
			return true
		}
	}
	if !b.MetGroup {
		return false
	}
	room := int64(s.gatherings[s.gatheringOf(a)].radius()) + int64(a.radius)
	room += int64(a.speed) * int64(a.waited) / int64(4*s.rate)
	return a.middle(a.target.cell()).Sub(a.position).Within(int32(min(room, 2*maxPlace)))
}
