// Package reach has one function for each way into the simulation, and one for
// each way of coming close without being part of it. All of them write to n.
package reach

import (
	"sort"

	"github.com/lockstep/lockstep/cmd/lockstep/internal/vet/testdata/systems"
	"github.com/lockstep/lockstep/sim"
)

type (
	World  struct{ N int64 }
	Tick   = sim.Tick[uint8]
	Game   = sim.Game[World, uint8]
	System = sim.System[World, uint8]
	Stage  = sim.Stage[World, uint8]
)

var n int

var Plain = Game{
	Init:    func(*World, sim.Match) { n++ }, // want "(from Init)"
	Step:    step,
	Over:    (*World).over,
	Predict: func(last uint8, _ int) uint8 { n++; return last },
}

func (*World) over() bool { n++; return false } // want "(from Over > reach.World.over)"
func (*World) Draw()      { n++; systems.Draw(); systems.Each(drawn); kinds[0].draw(); twiceDrawn() }

func drawn() { n++ }

var stats systems.Stats

func step(w *World, t *Tick) {
	_ = Plain2.TickRate + stats.Calls()
	stats.Record() // want "package variable stats"
	systems.Move()
	systems.Generic[int]()
	systems.Each(passed)
	systems.RunRegistered()
	systems.Hook()
	systems.New().Update()
	recursive(3)
	twice()
	kinds[0].think()
	simulated.run()
	for _, u := range updaters {
		u.Update()
	}
	update[constrained]()
	sort.Sort(sorted{})
	defer func() { n++ }() // want "(from Step > reach.step)"
}

var Plain2 = Game{Predict: func(uint8, int) uint8 { n++; return 0 }}

func passed() { n++ } // want "reach.passed"

func recursive(i int) {
	if n++; i > 0 { // want "reach.recursive"
		recursive(i - 1)
	}
}

// Values made at start-up.

var twice, twiceDrawn = systems.Twice(wrapped), systems.Twice(drawn)

func wrapped()    { n++ } // want "reach.wrapped"
func registered() { n++ } // want "reach.registered"
func hooked()     { n++ } // want "reach.hooked"

func init() {
	n++
	systems.Register(registered)
	systems.Hook = hooked
	simulated.add(listed)
	rendered.add(drawn)
}

type kind struct{ think, draw func() }

func newKind(think, draw func()) kind { n++; return kind{think, draw} }

var kinds = []kind{{think: thinks, draw: drawn}, newKind(thinksToo, drawn)}

func thinks()    { n++ } // want "reach.thinks"
func thinksToo() { n++ } // want "reach.thinksToo"

type list struct{ items []func() }

func (l *list) add(f func()) { l.items = append(l.items, f) }
func (l *list) run()         { l.items[0]() }

var simulated, rendered list

func listed() { n++ } // want "reach.listed"

// Interfaces and type parameters.

type updater interface{ Update() }

type (
	physics     struct{}
	embedding   struct{ embedded }
	embedded    struct{}
	constrained struct{}
	particles   struct{}
	sorted      struct{}
)

func (*physics) Update()    { n++ } // want "reach.physics.Update"
func (*physics) Draw()      { n++ }
func (embedded) Update()    { n++ } // want "reach.embedded.Update"
func (constrained) Update() { n++ } // want "reach.constrained.Update"
func (particles) Update()   { n++ }

func (sorted) Len() int           { return 0 }
func (sorted) Less(int, int) bool { n++; return false } // want "reach.sorted.Less"
func (sorted) Swap(int, int)      {}

var (
	updaters = []updater{new(physics), embedding{}, systems.Grid[int]{}}
	effects  = []updater{particles{}}
)

func update[U updater]() {
	var u U
	u.Update()
}

// Schedules.

var schedule = sim.MustSchedule(Stage{Systems: []System{
	{Run: scheduled, If: condition},
	{Run: func(*World, *Tick) { n++ }}, // want "(from Step)"
	system(fromHelper),
}})

var Scheduled = Game{Step: schedule.Step}

var drawing = sim.MustSchedule(Stage{Systems: []System{system(func(*World, *Tick) { n++ })}})

func system(run func(*World, *Tick)) (s System) { n++; s.Run = run; return }

func scheduled(*World, *Tick)  { n++ }              // want "(from Step > reach.scheduled)"
func fromHelper(*World, *Tick) { n++ }              // want "reach.fromHelper"
func condition(*World) bool    { n++; return true } // want "reach.condition"

type plugin interface{ Build(*Stage) }

type weapons struct{}

func (weapons) Build(s *Stage) { n++; s.Systems = append(s.Systems, System{Run: plugged}) }

func plugged(*World, *Tick) { n++ } // want "reach.plugged"
func added(*World, *Tick)   { n++ } // want "reach.added"
func aliased(*World, *Tick) { n++ } // want "reach.aliased"

func Build(plugins ...plugin) (*Game, error) {
	n++
	var stage Stage
	for _, p := range plugins {
		p.Build(&stage)
	}
	add := func(run func(*World, *Tick)) { stage.Systems = append(stage.Systems, System{Run: run}) }
	add(added)
	alias := &stage
	alias.Systems[0].Run = aliased
	s, err := sim.NewSchedule(stage)
	g := new(Game)
	g.Step = s.Step
	return g, err
}

// Constructors.

func with(step func(*World, *Tick)) Game { return Game{"", "", 60, 0, nil, nil, step, nil, nil, nil} }

func given(*World, *Tick) { n++ } // want "reach.given"

var Given = with(given)

var Immediate = Game{Step: func() func(*World, *Tick) {
	n++
	return func(*World, *Tick) { n++ } // want "(from Step)"
}()}

func Closure() Game {
	ticks := 0
	helper := func() { n++ } // want "(from Step)"
	draw := func() { n++ }
	draw()
	return Game{Step: func(w *World, _ *Tick) {
		ticks++ // want "ticks, which outlives the tick"
		local := 0
		systems.Each(func() { local++; w.N++ })
		helper()
	}}
}

type rules struct {
	steps  int
	render func()
}

func (r *rules) step(*World, *Tick) {
	r.steps++ // want "reach.rules.step writes to its receiver"
	r.count() // want "reach.rules.step writes to its receiver"
	r.steps-- //lockstep:ignore it hides this write, and nothing else
	n++       // want "package variable n"
	var own rules
	systems.Each(own.count)
}

func (r *rules) count()           { r.steps++ }
func (r *rules) over(*World) bool { return r.steps > 1 }

func (r *rules) accepted(*World, sim.Match) { r.steps = 0 }

func Methods() Game {
	r := &rules{render: drawn}
	return Game{
		Init: r.accepted, //lockstep:ignore a whole method is accepted where it is named
		Step: r.step,
		Over: r.over,
	}
}

type engine struct{ systems, effects *sim.Schedule[World, uint8] }

func (e *engine) load() {
	e.systems = sim.MustSchedule(Stage{Systems: []System{{Run: held}}})
	e.effects = drawing
}

func held(*World, *Tick) { n++ } // want "reach.held"

func Held() Game {
	var e engine
	e.load()
	return Game{Step: func(w *World, t *Tick) { e.systems.Step(w, t) }}
}
