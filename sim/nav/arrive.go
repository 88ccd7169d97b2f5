package nav

import (
	"math"

	"github.com/lockstep/lockstep/sim/nav/internal/atlas"
	"github.com/lockstep/lockstep/sim/nav/internal/steer"
)

// stuckAfter is the seconds without headway that make an agent [Stuck].
const stuckAfter = 5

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
	if headway := max(costOf(min(a.radius/2, a.speed)), 1); b.Left < a.best && a.best-b.Left >= headway {
		a.status, a.best, a.waited = Moving, b.Left, 0
		return
	}
	// Swept far back, or on a new way round, it has a new mark to better.
	if b.Left-min(a.best, b.Left) > 8*atlas.Straight {
		a.best = b.Left
	}
	s.wait(a)
}

func (s *stepper) wait(a *agent) {
	a.waited = min(a.waited, math.MaxUint16-1) + 1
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
		end, _ := s.aimPoint(a)
		if end.Sub(a.position).Within(a.radius / 16) {
			return true
		}
	}
	if !b.Met {
		return false
	}
	// Discs that gather by themselves cover about 2/3 of the ground.
	room := int64(steer.Root(s.taken[a.group()]*3/2)) + int64(a.radius)
	room += room * int64(a.waited) / int64(2*s.rate)
	return a.middle(a.target.cell()).Sub(a.position).Within(int32(min(room, 2*maxPlace)))
}
