package sim

import (
	"github.com/lockstep/lockstep/internal/base/spare"
	"github.com/lockstep/lockstep/internal/world/observe"
	"github.com/lockstep/lockstep/sim/ecs"
)

// System is one named part of a step.
type System[W any, I comparable] struct {
	// Name is unique in the schedule. Desync reports show it.
	Name string

	// Run does the work, under the rules of Game.Step.
	Run func(w *W, t *Tick[I])

	// If, when set, must return true for Run to be called. It only reads the
	// world. For parallel systems it is asked before any of the group runs.
	If func(w *W) bool

	// Reads and Writes name the parts of the world that Run and If use. A part
	// that is written need not be listed as read. Spawning writes the world's
	// Entities, and drawing a number writes its Rand. Only parallel systems
	// have to declare their access, and they have to declare all of it.
	// simtest.Sync checks that they do.
	Reads, Writes []ecs.ComponentKey

	// Parallel systems that follow one another in a stage form a group, and
	// run at the same time. None may write what another reads or writes.
	// Waking a thread takes microseconds, so mark only heavy systems.
	Parallel bool
}

// Stage is a list of systems that all finish before the next stage starts.
type Stage[W any, I comparable] struct {
	Name    string
	Systems []System[W, I]
}

// Schedule runs systems in a fixed order. Use its Step method as Game.Step. It
// holds no state of a match, so many worlds and goroutines can share one.
type Schedule[W any, I comparable] struct {
	groups [][]System[W, I] // a serial system is a group of one

	runs spare.List[groupRun[W, I]]
}

// NewSchedule checks the stages and returns their schedule. It refuses a system
// that lacks a Run or a name of its own, a key that names no field of W, and
// parallel systems that declare no access or whose access conflicts.
func NewSchedule[W any, I comparable](stages ...Stage[W, I]) (*Schedule[W, I], error) {
	s := new(Schedule[W, I])
	names := map[string]bool{}
	for _, stage := range stages {
		var group []System[W, I]
		for _, system := range stage.Systems {
			if len(group) > 0 && !(system.Parallel && group[0].Parallel) {
				s.groups, group = append(s.groups, group), nil
			}
			if err := checkSystem(stage.Name, system, group, names); err != nil {
				return nil, err
			}
			group = append(group, system)
		}
		if len(group) > 0 {
			s.groups = append(s.groups, group)
		}
	}
	return s, nil
}

// MustSchedule is [NewSchedule] for a package-level variable: it panics on an
// error.
func MustSchedule[W any, I comparable](stages ...Stage[W, I]) *Schedule[W, I] {
	s, err := NewSchedule(stages...)
	if err != nil {
		panic(err)
	}
	return s
}

// Step runs the enabled systems. The world is the same as if they had run one
// at a time, in the order of their declaration.
//
// If parallel systems panic, Step waits for their group and then panics with an
// error that names the first of them, and wraps its value if that is an error.
func (s *Schedule[W, I]) Step(w *W, t *Tick[I]) {
	if t.AfterSystem != nil {
		if o := observe.Of(w, t); o != nil {
			s.stepObserved(o, w, t)
			return
		}
	}
	for _, group := range s.groups {
		if len(group) > 1 {
			s.runGroup(group, w, t)
		} else if system := &group[0]; system.enabled(w) {
			system.run(w, t)
		}
	}
}

func (s *System[W, I]) enabled(w *W) bool { return s.If == nil || s.If(w) }

func (s *System[W, I]) run(w *W, t *Tick[I]) {
	s.Run(w, t)
	if t.AfterSystem != nil {
		t.AfterSystem(s.Name)
	}
}
