package main

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav"
	"github.com/lockstep/lockstep/sim/spatial"
)

const (
	sight      = 10 * fixed.One
	towerReach = 5 * fixed.Half // added to a range, since a tower is hit on its wall
	thinkEvery = 4              // ticks; the units take turns
)

// think has units pick their targets, and soldiers decide where to go.
func (r *rules) think(w *World, tick int64) {
	for row := range w.Units.Len() {
		e, u := w.Units.OwnerAt(row), w.Units.ValueAt(row)
		if (tick+int64(e.Index()))%thinkEvery != 0 {
			continue
		}
		task, busy := w.nextTask(e, u)
		target := task.Prey
		if target.IsZero() {
			target, _ = w.Places.Nearest(w.position(e), sight, spatial.Filter{
				Skip:   1 << u.Slot,
				Accept: func(enemy ecs.Entity) bool { return w.sees(e, enemy) },
			})
		}
		before := u
		u.Target = target
		// The crowd ignores a tower, which has no agent.
		switch {
		case r.reaches(w, e, u):
			w.Crowd.Hold(e)
		case !target.IsZero():
			u.Goal = w.position(target)
			w.Crowd.MoveTo(e, u.Goal)
		case busy:
			u.Goal = task.Goal.Center()
			w.Crowd.MoveTo(e, u.Goal)
		default:
			w.rest(e)
		}
		if u != before {
			w.Units.Put(e, u)
		}
	}
}

// nextTask drops the tasks that are done, and returns the first that is not.
func (w *World) nextTask(e ecs.Entity, u Unit) (task Task, ok bool) {
	a, _ := w.Crowd.Agent(e)
	for w.Tasks.Len(e) > 0 {
		task = w.Tasks.At(e, 0)
		there := u.Goal == task.Goal.Center() && (a.Status == nav.Arrived || a.Status == nav.Unreachable)
		if task.Prey.IsZero() && !there || w.Entities.IsAlive(task.Prey) {
			return task, true
		}
		w.Tasks.Delete(e, 0)
	}
	return Task{}, false
}

// rest ends a fight or a chase. One who has arrived stays so, for the rest of its
// group to settle around.
func (w *World) rest(e ecs.Entity) {
	if a, _ := w.Crowd.Agent(e); a.Status != nav.Arrived && a.Status != nav.Unreachable {
		w.Crowd.Stop(e)
	}
}

// reaches reports whether a unit can strike its target from where it stands.
func (r *rules) reaches(w *World, e ecs.Entity, u Unit) bool {
	target, alive := w.Units.Get(u.Target)
	reach := r.kinds[u.Kind].Range
	if target.Kind == tower {
		reach += towerReach
	}
	return alive && w.position(e).WithinDistance(w.position(u.Target), reach) && w.sees(e, u.Target)
}

func (r *rules) strike(w *World) {
	w.Blows.Truncate(0)
	for row := range w.Units.Len() {
		e, u := w.Units.OwnerAt(row), w.Units.ValueAt(row)
		switch k := &r.kinds[u.Kind]; {
		case u.Reload > 0:
			u.Reload--
		case r.reaches(w, e, u):
			u.Reload = k.Reload - 1
			w.Blows.Append(Blow{u.Target, k.Damage})
		default:
			continue
		}
		w.Units.Put(e, u)
	}
}

// landBlows replaces each soldier who falls with a recruit in its camp.
func (r *rules) landBlows(w *World) {
	for _, blow := range w.Blows.All() {
		u, alive := w.Units.Get(blow.Target)
		if !alive {
			continue
		}
		u.Health -= blow.Damage
		if u.Health > 0 {
			w.Units.Put(blow.Target, u)
			continue
		}
		w.remove(blow.Target, u)
		w.Armies[u.Slot].Losses++
		if u.Kind != tower {
			r.recruit(w, u.Slot)
		}
	}
}
