// Package observe lets a test see the systems of a sim.Schedule, which a game
// hides inside its Step. A schedule looks for an observer only while its tick is
// traced, so play pays nothing.
package observe

import (
	"reflect"
	"sync"

	"github.com/lockstep/lockstep/sim/ecs"
)

// Observer is told what the schedules of one step do.
type Observer interface {
	// Declare is called for each system of a schedule that steps, whether or not
	// the system runs.
	Declare(system string)

	// Parallel stands in for a parallel system, and must call run once.
	Parallel(s System, run func())
}

// System is a parallel system that is about to run.
type System struct {
	Name          string
	Reads, Writes []ecs.ComponentKey
	World         reflect.Value // what the keys name parts of; it may be a part of the game's world
}

var observers sync.Map // a pointer to a world or a tick, to its Observer

// Attach makes o the observer of the schedules that are given this world or this
// tick, until detach is called. A Step may hand on a part of the one, or a copy of
// the other.
func Attach[W, T any](o Observer, world *W, tick *T) (detach func()) {
	observers.Store(world, o) //lockstep:ignore only tests observe
	observers.Store(tick, o)  //lockstep:ignore only tests observe
	return func() {
		observers.Delete(world) //lockstep:ignore only tests observe
		observers.Delete(tick)  //lockstep:ignore only tests observe
	}
}

// Of returns the observer of a tick or else of a world, or nil.
func Of[W, T any](world *W, tick *T) Observer {
	found, ok := observers.Load(tick)
	if !ok {
		found, _ = observers.Load(world)
	}
	o, _ := found.(Observer)
	return o
}
