package nav

import (
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/world/hook"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Crowd is agents that walk over a [Grid], to put in a game's world. The zero value
// is empty and ready. sim.Despawn removes an entity's agent.
//
// The methods that take an entity report whether it has an agent, and otherwise do
// nothing.
type Crowd struct {
	_ hook.On[Crowd, crowdHooks]
	// Work is the [Budget] of each tick for paths and fields. If it is not positive,
	// it is 100,000.
	Work int32

	budget Budget
	ticks  uint32
	turn   uint32 // the row that the budget serves first
	fields ecs.List[Field]
	routes ecs.Column[route]
	agents ecs.Column[agent]
	cache  ecs.Cache[stepper]
}

const defaultWork = 100_000

// Add gives e an idle agent, in place of any that it has. It refuses the zero
// entity, a radius or a speed out of range, and a position that no grid can cover.
func (c *Crowd) Add(e ecs.Entity, a Agent) error {
	switch {
	case e.IsZero() || e.Index() >= ecs.MaxEntities:
		return fmt.Errorf("nav: an agent needs an entity, and got %v", e)
	case a.Radius < widen(minRadius) || a.Radius > widen(maxRadius):
		return fmt.Errorf("nav: %v has a radius of %v; use 0.125 to 4 cells", e, a.Radius)
	case a.Speed < 0 || a.Speed > widen(maxSpeed):
		return fmt.Errorf("nav: %v has a speed of %v; use 0 to 1000 cells a second", e, a.Speed)
	case min(a.Position.X, a.Position.Y) < 0 || max(a.Position.X, a.Position.Y) >= widen(maxPlace):
		return fmt.Errorf("nav: %v is at %v; a grid lies between 0 and %d", e, a.Position, MaxSide)
	}
	c.routes.Remove(e)
	c.agents.Put(e, agent{radius: narrow(a.Radius), speed: narrow(a.Speed), position: pointOf(a.Position)})
	return nil
}

// Remove takes away e's agent.
func (c *Crowd) Remove(e ecs.Entity) bool {
	c.routes.Remove(e)
	return c.agents.Remove(e)
}

// Len returns the number of agents.
func (c *Crowd) Len() int { return c.agents.Len() }

// Agent returns e's agent.
func (c *Crowd) Agent(e ecs.Entity) (Agent, bool) {
	a, ok := c.agents.Get(e)
	return Agent{
		Position: vectorOf(a.position), Radius: widen(a.radius), Speed: widen(a.speed),
		Status: a.status, Goal: vectorOf(a.goal), Moved: vectorOf(a.moved),
	}, ok
}

// MoveTo sends e to any point. Agents whose goals are in one cell are a group: they
// share a flow field if there are enough of them, and settle around the goal.
//
// Repeating the order of an agent that is on its way changes nothing, and moving
// its goal within a cell costs no search. A coordinate below 0 is taken as 0.
func (c *Crowd) MoveTo(e ecs.Entity, goal fixed.Vector2) bool {
	return c.edit(e, func(a agent) agent {
		to := pointOf(goal)
		if !a.status.walks() || a.cellAt(a.goal) != a.cellAt(to) {
			a.status, a.aimed, a.waited, a.best = Moving, false, 0, unknown
		}
		a.goal = to
		return a
	})
}

// Stop makes e [Idle].
func (c *Crowd) Stop(e ecs.Entity) bool {
	return c.edit(e, func(a agent) agent { return a.halted(Idle) })
}

// Hold makes e stand its ground until its next order, as a unit that fights does.
func (c *Crowd) Hold(e ecs.Entity) bool {
	return c.edit(e, func(a agent) agent {
		if !a.placed() {
			a.target = nowhere
		}
		return a.halted(Holding)
	})
}

func (a agent) halted(s Status) agent {
	a.status, a.aimed, a.waited = s, false, 0
	a.passing, a.leeway, a.swerve, a.side = 0, 0, 0, 0
	return a
}

// SetSpeed changes e's speed, which it clamps to the range of [Agent.Speed].
func (c *Crowd) SetSpeed(e ecs.Entity, speed fixed.Real) bool {
	return c.edit(e, func(a agent) agent {
		a.speed = narrow(speed.Clamp(0, widen(maxSpeed)))
		return a
	})
}

func (c *Crowd) edit(e ecs.Entity, change func(agent) agent) bool {
	old, ok := c.agents.Get(e)
	if ok {
		c.store(e, old, change(old))
	}
	return ok
}

// store writes only what has changed, so that agents who stand dirty no page.
func (c *Crowd) store(e ecs.Entity, old, a agent) {
	if a == old {
		return
	}
	c.agents.Put(e, a)
	if !a.aimed {
		c.routes.Remove(e)
	}
}
