package simtest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/observe"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Containers do not record who uses them, which would cost in play. So a write is
// found by comparing worlds, and a read by taking away what was not declared.

// parallelRun is one run of a parallel system in the straight world.
type parallelRun struct {
	stage
	undeclared []ecs.ComponentKey
}

// writeCheck observes the straight world's step.
type writeCheck struct {
	checker *checker
	tick    int64
	inside  bool              // a parallel system answers for a schedule that it runs
	owners  map[string]string // for sharedArrays.excuse
	runs    []parallelRun
	err     error
}

func (k *writeCheck) Declare(system string) { k.checker.systems.note(system, false) }

func (k *writeCheck) Parallel(s observe.System, run func()) {
	if k.inside || k.err != nil {
		run()
		return
	}
	k.inside = true
	defer func() { k.inside = false }()

	world := k.checker.straight
	written, _ := divide(s.World, s.Writes)
	var before, after []byte
	without(written, func() { before = world.Encode() })
	run()
	without(written, func() { after = world.Encode() })
	arrays := &k.checker.systems.arrays
	if !bytes.Equal(before, after) {
		k.err = k.checker.compare(k.tick, stage{s.Name, before}, after, "is parallel, and changed what is not in its Writes")
		changes, _, _ := k.checker.diff(before, after, 0) // compare has reported any error
		if arrays.excuse(s.Name, undeclared(s), changes, k.owners, k.err) {
			k.err = nil
		}
	}

	r := parallelRun{stage: stage{s.Name, world.Encode()}}
	for _, p := range undeclared(s) {
		if !arrays.writtenBy(s.Name, p.key) {
			r.undeclared = append(r.undeclared, p.key)
		}
	}
	k.runs = append(k.runs, r)
}

func undeclared(s observe.System) []part {
	_, rest := divide(s.World, slices.Concat(s.Reads, s.Writes))
	return rest
}

// readProbe observes a repeat of a tick, in which it hides parts of the world
// from parallel systems.
type readProbe struct {
	world  match.World
	want   []parallelRun
	hides  func(run int, key ecs.ComponentKey) bool
	inside bool
	agreed int // the number of runs that gave the wanted world
	failed bool
}

func (*readProbe) Declare(string) {}

func (p *readProbe) Parallel(s observe.System, run func()) {
	if p.inside || p.failed || p.agreed == len(p.want) {
		run()
		return
	}
	p.inside, p.failed = true, true // unless it returns, and agrees
	defer func() { p.inside = false }()
	without(slices.DeleteFunc(undeclared(s), func(u part) bool { return !p.hides(p.agreed, u.key) }), run)
	if bytes.Equal(p.world.Encode(), p.want[p.agreed].world) {
		p.agreed, p.failed = p.agreed+1, false
	}
}

// checkReads repeats the tick r with all hidden that parallel systems do not declare.
func (c *checker) checkReads(previous, r run) error {
	if len(r.parallel) == 0 {
		return nil
	}
	agreeing := func(hides func(run int, key ecs.ComponentKey) bool) int {
		w, _ := c.runner.Decode(c.setup, previous.world()) // check has decoded it before
		probe := &readProbe{world: w, want: r.parallel, hides: hides}
		c.observer = probe
		_ = w.Step(r.tick, func(string) {}) // a system that misses something may panic
		c.observer = nil
		return probe.agreed
	}
	culprit := agreeing(func(run int, key ecs.ComponentKey) bool { return slices.Contains(r.parallel[run].undeclared, key) })
	if culprit == len(r.parallel) {
		return nil
	}
	needs := func(keys ...ecs.ComponentKey) bool {
		return agreeing(func(run int, key ecs.ComponentKey) bool { return run == culprit && slices.Contains(keys, key) }) <= culprit
	}
	system, suspects := r.parallel[culprit].system, r.parallel[culprit].undeclared
	for i := len(suspects) - 1; i >= 0; i-- {
		if others := slices.Delete(slices.Clone(suspects), i, i+1); needs(others...) {
			suspects = others
		}
	}
	// A fault that shows only now and then, like the order of a map, could have led
	// here by chance.
	for range 8 {
		if !needs(suspects...) || needs() {
			return fmt.Errorf("tick %d: system %q, or one before it, gives another result from run to run", r.tick.Number, system)
		}
	}
	return fmt.Errorf("tick %d: system %q is parallel, and uses %s, which is not in its Reads or Writes",
		r.tick.Number, system, strings.Trim(fmt.Sprintf("%q", suspects), "[]"))
}
