package nav

import (
	"errors"
	"fmt"
	"math"

	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav/internal/atlas"
	"github.com/lockstep/lockstep/sim/nav/internal/steer"
)

type crowdHooks struct{}

// Despawn has nothing to do: all that belongs to an entity is in columns.
func (crowdHooks) Despawn(*Crowd, ecs.Entity) {}

// Validate cannot know the grid, so Step copes with any cell that a grid can have.
func (crowdHooks) Validate(c *Crowd) error {
	if left := c.budget.left; left < math.MinInt32 || left > math.MaxInt32 {
		return fmt.Errorf("the budget has %d left, which no tick can leave", left)
	}
	if most := atlas.MaxFields(0, 0); c.fields.Len() > most {
		return fmt.Errorf("there are %d fields; the most is %d", c.fields.Len(), most)
	}
	for i, f := range c.fields.All() {
		if f.Size < 1 || f.Size > MaxSize {
			return fmt.Errorf("field %d is for units of size %d", i, f.Size)
		}
	}
	for e, r := range ecs.Query(&c.routes) {
		if r.count < 1 || int(r.count) > len(r.turns) {
			return fmt.Errorf("the route of %v has %d turns", e, r.count)
		}
		for _, turn := range r.turns {
			if !turn.valid() {
				return fmt.Errorf("the route of %v leads outside every grid", e)
			}
		}
	}
	for e, a := range ecs.Query(&c.agents) {
		if err := a.validate(); err != nil {
			return fmt.Errorf("the agent of %v %w", e, err)
		}
	}
	return nil
}

func (s spot) valid() bool { return min(s.X, s.Y) >= -1 && max(s.X, s.Y) < MaxSide }

func between(p steer.Point, lo, hi int32) bool { return min(p.X, p.Y) >= lo && max(p.X, p.Y) < hi }

func (a *agent) validate() error {
	switch {
	case a.radius < minRadius || a.radius > maxRadius:
		return fmt.Errorf("has a radius of %v", widen(a.radius))
	case a.speed < 0 || a.speed > maxSpeed:
		return fmt.Errorf("has a speed of %v", widen(a.speed))
	case !between(a.position, 0, maxPlace) || !between(a.goal, 0, maxPlace) || !a.target.valid() || !a.waypoint.valid():
		return errors.New("has a place outside every grid")
	case !between(a.moved, -maxPlace, maxPlace):
		return fmt.Errorf("has moved by %v in one tick", vectorOf(a.moved))
	case a.status > Unreachable || a.aimed && !a.status.walks() || a.side < -1 || a.side > 1:
		return errors.New("is in a state that no order leads to")
	}
	return nil
}
