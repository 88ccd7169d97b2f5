package simtest

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/internal/world/observe"
	"github.com/lockstep/lockstep/sim"
)

const (
	maxDepth   = 4 // of the rollback on each tick
	shownDiffs = 8
	restOfStep = "Step" // stands for whatever no named system covers
)

// checker holds the worlds that must stay equal.
type checker struct {
	runner *match.Runner
	setup  match.Setup
	schema *inspect.Schema

	emptySomeCaches func(match.World)
	systems         *census
	observer        observe.Observer // of the step that is running, or nil

	straight match.World // only ever steps forward
	tracked  match.World // follows it by snapshots, so it misses untracked writes
	rolled   match.World // is rolled back on every tick
	recent   []run       // the last ticks of straight, newest last
}

// run is one tick of the straight run.
type run struct {
	tick     *match.Tick
	stages   []stage // the last is the whole tick
	snapshot match.World
	parallel []parallelRun
}

func (r run) world() []byte { return r.stages[len(r.stages)-1].world }

// stage is the world after one system.
type stage struct {
	system string
	world  []byte
}

func newChecker[W any, I comparable](g sim.Game[W, I], m sim.Match, systems *census) (c *checker, err error) {
	c = &checker{setup: bind.Setup(m), emptySomeCaches: cacheEmptier[W, I](m.Seed), systems: systems}
	step := g.Step
	g.Step = func(w *W, t *sim.Tick[I]) {
		if c.observer != nil {
			defer observe.Attach(c.observer, w, t)()
		}
		step(w, t)
	}
	if c.runner, err = bind.Game(g); err != nil {
		return nil, err
	}
	return c, c.start()
}

func (c *checker) newest() run { return c.recent[len(c.recent)-1] }

func (c *checker) start() (err error) {
	if c.schema, err = inspect.Open(c.runner.Game.Schema); err != nil {
		return err
	}
	if c.straight, err = c.runner.Start(c.setup); err != nil {
		return err
	}
	first := run{tick: &match.Tick{}, stages: []stage{{"Init", c.straight.Encode()}}, snapshot: c.straight.CopyTo(nil)}
	c.tracked, c.recent = c.straight.CopyTo(nil), []run{first}
	if c.rolled, err = c.runner.Start(c.setup); err != nil {
		return err
	}
	if err := c.compare(0, first.stages[0], c.rolled.Encode(), "gave another result when it ran again"); err != nil {
		return err
	}
	return c.checkWorld(first)
}

func (c *checker) check(p played) error {
	t, previous := p.right, c.newest()
	r, err := c.stepStraight(t)
	if err != nil {
		return err
	}
	if err := c.checkWorld(r); err != nil {
		return err
	}
	var spare match.World
	if len(c.recent) > maxDepth {
		spare = c.recent[0].snapshot
		c.recent = slices.Delete(c.recent, 0, 1)
	}
	r.snapshot = c.straight.CopyTo(spare)
	c.recent = append(c.recent, r)

	decoded, err := c.runner.Decode(c.setup, previous.world())
	if err != nil {
		return fmt.Errorf("tick %d: the world cannot be decoded: %w", t.Number-1, err)
	}
	if err := c.repeat(decoded, r, true, "gave another result on a decoded copy of the same world"); err != nil {
		return err
	}
	// This comes before any run in parallel, where an undeclared read would be a race.
	if err := c.checkReads(previous, r); err != nil {
		return err
	}

	_ = c.rolled.Step(p.wrong, nil) // a wrong prediction is allowed to panic
	span := c.recent[max(len(c.recent)-2-int(t.Number%maxDepth), 0):]
	span[0].snapshot.CopyTo(c.rolled)
	// The straight world keeps all its caches, and a decoded one has none.
	c.emptySomeCaches(c.rolled)
	for _, r := range span[1:] {
		// Tracing makes a schedule serial, so some rollbacks go without it.
		if err := c.repeat(c.rolled, r, t.Number%3 != 0, "gave another result after a rollback"); err != nil {
			return err
		}
	}
	return nil
}

// stepStraight runs a tick for the first time, and records it system by system.
func (c *checker) stepStraight(t *match.Tick) (run, error) {
	r := run{tick: t}
	writes := &writeCheck{checker: c, tick: t.Number, owners: map[string]string{}}
	c.observer = writes
	defer func() { c.observer = nil }()
	err := trace(c.straight, t, true, func(system string) error {
		c.systems.note(system, true)
		s := stage{system, c.straight.Encode()}
		r.stages = append(r.stages, s)
		return c.compare(t.Number, s, c.straight.CopyTo(c.tracked).Encode(),
			"ran with a write through a kept pointer, which snapshots miss")
	})
	r.parallel = writes.runs
	return r, cmp.Or(writes.err, err)
}

// repeat runs a recorded tick on w.
func (c *checker) repeat(w match.World, r run, bySystem bool, complaint string) error {
	stages, newest := r.stages, c.newest()
	return trace(w, r.tick, bySystem, func(system string) error {
		// Left until its next step, the straight world would blame the first system.
		err := c.compare(r.tick.Number, stage{system, newest.world()}, c.straight.Encode(), "wrote to another world through a kept pointer")
		if err != nil {
			return err
		}
		if system == restOfStep {
			return c.compare(r.tick.Number, stage{system, r.world()}, w.Encode(), complaint)
		}
		if len(stages) <= 1 || stages[0].system != system {
			return fmt.Errorf("tick %d: system %q ran in one simulation of the tick and not in another", r.tick.Number, system)
		}
		want := stages[0]
		stages = stages[1:]
		return c.compare(r.tick.Number, want, w.Encode(), complaint)
	})
}

// trace steps w, calls check after each system and at the end, and returns the first error.
func trace(w match.World, t *match.Tick, bySystem bool, check func(system string) error) error {
	var first error
	after := func(system string) {
		if first == nil {
			first = check(system)
		}
	}
	hook := after
	if !bySystem {
		hook = nil
	}
	if err := w.Step(t, hook); err != nil && first == nil {
		return err
	}
	after(restOfStep)
	return first
}

func (c *checker) compare(tick int64, want stage, got []byte, complaint string) error {
	if bytes.Equal(want.world, got) {
		return nil
	}
	diffs, total, err := c.diff(want.world, got, shownDiffs)
	if err != nil {
		return fmt.Errorf("tick %d: %w", tick, err)
	}
	var list strings.Builder
	for _, d := range diffs {
		fmt.Fprintf(&list, "\n\t%s", d)
	}
	if total > len(diffs) {
		fmt.Fprintf(&list, "\n\tand %d more", total-len(diffs))
	}
	return fmt.Errorf("tick %d: system %q %s:%s", tick, want.system, complaint, &list)
}

func (c *checker) diff(a, b []byte, limit int) (diffs []inspect.Difference, total int, err error) {
	var worlds [2]*inspect.World
	for i, snapshot := range [][]byte{a, b} {
		if worlds[i], err = c.schema.World(snapshot); err != nil {
			return nil, 0, err
		}
	}
	diffs, total = inspect.Diff(worlds[0], worlds[1], limit)
	return diffs, total, nil
}

// checkWorld looks at the straight world on its own.
func (c *checker) checkWorld(r run) error {
	w, err := c.schema.World(r.world())
	if err != nil {
		return fmt.Errorf("tick %d: %w", r.tick.Number, err)
	}
	if cached, fresh := c.straight.Checksum(), w.Checksum(); cached != fresh {
		return fmt.Errorf("tick %d: the checksum is %016x, but %016x without caches; is a pointer into a container kept?",
			r.tick.Number, cached, fresh)
	}
	orphan := w.Orphan()
	if orphan == "" {
		return nil
	}
	// The culprit is the system since which the row has had no owner.
	culprit := len(r.stages) - 1
	for ; culprit > 0; culprit-- {
		if before, err := c.schema.World(r.stages[culprit-1].world); err != nil || before.Orphan() != orphan {
			break
		}
	}
	return fmt.Errorf("tick %d: system %q left the row %s, whose owner is dead; use sim.Despawn, which clears every column",
		r.tick.Number, r.stages[culprit].system, orphan)
}
