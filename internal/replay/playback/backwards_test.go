package playback

import (
	"bytes"
	"flag"
	"io"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

var hour = flag.Bool("hour", false, "play an hour of arena with 10,000 entities backwards, which takes minutes")

// counted is a game whose steps are counted.
type counted struct {
	*match.Runner
	steps int64
}

func count[W any, I comparable](t testing.TB, g sim.Game[W, I]) *counted {
	c, step := &counted{}, g.Step
	g.Step = func(w *W, tick *sim.Tick[I]) { c.steps++; step(w, tick) }
	var err error
	c.Runner, err = bind.Game(g)
	rt.Check(t, err)
	return c
}

// cost returns the steps that a move takes.
func (c *counted) cost(t testing.TB, move func() error) int64 {
	before := c.steps
	if err := move(); err != nil {
		t.Fatal(err)
	}
	return c.steps - before
}

// record plays a match with a checksum on every tick, so that a player checks each world that it shows.
func (c *counted) record(t testing.TB, setup match.Setup, ticks int64, keyframes bool, inputs func(w match.World, tick int64) []byte) *replayfile.File {
	var file bytes.Buffer
	w, err := replayfile.NewWriter(&file, replayfile.Header{Game: c.Game, Setup: setup})
	rt.Check(t, err)
	world, err := c.Start(setup)
	rt.Check(t, err)
	everyone := uint64(1)<<setup.Slots - 1
	for tick := (match.Tick{Number: 1, Present: everyone, Joined: everyone}); tick.Number <= ticks && err == nil; tick.Number++ {
		tick.Inputs = inputs(world, tick.Number)
		if err = world.Step(&tick, nil); err == nil {
			err = w.Tick(&tick, world.Checksum(), true)
		}
		switch {
		case err != nil:
		case keyframes && replayfile.KeyframeDue(tick.Number, c.Game.TickRate):
			err = w.Keyframe(tick.Number, world.Encode())
		case tick.Number%60 == 0:
			err = w.Flush()
		}
		tick.Joined = 0
	}
	rt.Check(t, err)
	rt.Check(t, w.Close())
	return rt.Open(t, file.Bytes())
}

type mix struct{ Sum uint64 }

// mixed returns a player of a cheap game that has memory for this many worlds.
func mixed(t testing.TB, ticks int64, keyframes bool, worlds int64) (*Player, *counted) {
	c := count(t, sim.Game[mix, uint8]{Name: "mix", Version: "1", TickRate: 60, Step: func(w *mix, t *sim.Tick[uint8]) {
		w.Sum = w.Sum*1000003 + uint64(t.Players[0].Input)
	}})
	f := c.record(t, match.Setup{Slots: 1}, ticks, keyframes, func(_ match.World, tick int64) []byte { return []byte{byte(tick)} })
	p, err := NewPlayer(f, c.Runner)
	rt.Check(t, err)
	p.SetKeepBytes(worlds * p.current.Bytes())
	return p, c
}

func (p *Player) worlds() int64 {
	n := 2 + len(p.kept.list)
	for _, s := range p.scouts.all {
		if s.world != nil {
			n++
		}
	}
	return int64(n)
}

// reverse goes back to the first tick, and returns the dearest stride, the mean cost
// of a tick, and the most worlds held.
func reverse(t testing.TB, p *Player, c *counted, stride int64) (worst int64, mean float64, worlds int64) {
	from, steps := p.Tick(), c.steps
	for p.Tick() > 0 {
		want := max(p.Tick()-stride, 0)
		worst = max(worst, c.cost(t, func() error { return p.SeekTick(t.Context(), want) }))
		worlds = max(worlds, p.worlds())
		if p.Tick() != want {
			t.Fatalf("at tick %d, not %d", p.Tick(), want)
		}
	}
	if err := p.StepBack(); err != io.EOF {
		t.Errorf("on the first tick: %v", err)
	}
	return worst, float64(c.steps-steps) / float64(from), worlds
}

func TestGoingBackwardsTakesFiveStepsATick(t *testing.T) {
	for _, test := range []struct {
		name                  string
		ticks, worlds, stride int64
		keyframes, played     bool
	}{
		{name: "an hour", ticks: 216000, worlds: 66, stride: 1, played: true},
		{name: "after a jump", ticks: 20000, worlds: 60, stride: 1},
		{name: "with keyframes", ticks: 9000, worlds: 60, stride: 1, keyframes: true},
		{name: "fast", ticks: 20000, worlds: 60, stride: 8},
	} {
		if testing.Short() {
			test.ticks = min(test.ticks, 9000)
		}
		p, c := mixed(t, test.ticks, test.keyframes, test.worlds)
		for test.played && p.Step() == nil {
		}
		rt.Check(t, p.SeekTick(t.Context(), test.ticks))
		for range 20 { // to get under way
			if cost := c.cost(t, p.StepBack); cost > 30 {
				t.Errorf("%s: one of the first steps back took %d steps", test.name, cost)
			}
		}
		worst, mean, worlds := reverse(t, p, c, test.stride)
		t.Logf("%s: at most %d steps, %.2f a tick, %d worlds", test.name, worst, mean, worlds)
		if worst > 5*test.stride || worlds > test.worlds {
			t.Errorf("%s: up to %d steps for %d ticks, and %d worlds", test.name, worst, test.stride, worlds)
		}
	}
}

func TestAnyBudgetIsKeptAndGivesTheSameWorlds(t *testing.T) {
	const ticks = 700
	rng := rand.New(rand.NewPCG(3, 4))
	p, c := mixed(t, ticks, false, 0)
	for _, worlds := range []int64{300, 40, 0, 7, 8, 9, 12, 20} {
		p.SetKeepBytes(worlds * p.current.Bytes())
		for range 60 {
			target := []int64{rng.Int64N(ticks), p.Tick() - rng.Int64N(70), p.Tick() + rng.Int64N(70)}[rng.IntN(3)]
			rt.Check(t, p.SeekTick(t.Context(), min(max(target, 10), ticks-10)))
			for range rng.IntN(10) {
				c.cost(t, []func() error{p.StepBack, p.StepBack, p.Step}[rng.IntN(3)])
			}
			if p.worlds() > max(worlds, 2) {
				t.Fatalf("%d worlds, with memory for %d", p.worlds(), worlds)
			}
		}
	}
}

func TestJumpToWhereThePlayerHasBeenIsShort(t *testing.T) {
	const ticks, worlds = 20000, 100
	p, c := mixed(t, ticks, false, worlds)
	rt.Check(t, p.SeekTick(t.Context(), ticks))
	rng := rand.New(rand.NewPCG(5, 6))
	for range 50 {
		target := rng.Int64N(ticks)
		if cost := c.cost(t, func() error { return p.SeekTick(t.Context(), target) }); cost > 5*ticks/worlds {
			t.Errorf("the jump to tick %d took %d steps", target, cost)
		}
	}
}

func TestAnHourOfArenaBackwards(t *testing.T) {
	if !*hour {
		t.Skip("it takes minutes; use -hour")
	}
	const ticks = 216000
	c := count(t, arena.Game)
	codec, err := bind.NewCodec[arena.Input]()
	rt.Check(t, err)
	setup := match.Setup{Seed: 1, Slots: arena.MaxShips, Settings: arena.Settings(10000)}
	var bots []*arena.Bot
	for slot := range setup.Slots {
		bots = append(bots, arena.NewBot(slot, setup.Seed))
	}
	f := c.record(t, setup, ticks, false, func(w match.World, tick int64) (inputs []byte) {
		for _, bot := range bots {
			inputs = codec.AppendInput(inputs, bot.Input(bind.Typed[arena.World, arena.Input](w), tick-1))
		}
		return inputs
	})
	p, err := NewPlayer(f, c.Runner)
	rt.Check(t, err)
	p.SetKeepBytes(DefaultKeepBytes)
	rt.Check(t, p.SeekTick(t.Context(), ticks))
	if p.current.Over() {
		t.Fatal("the game ended before the hour did")
	}
	t.Logf("a world has %d bytes; landmarks are %d ticks apart; the radix is %d", p.kept.size, p.kept.spacing, p.kept.radix)
	var worst int64
	var live uint64
	var m runtime.MemStats
	for steps := c.steps; ; worst = max(worst, c.cost(t, p.StepBack)) {
		if p.Tick()%2000 == 0 { // what is left after a collection, of the whole process
			runtime.GC()
			runtime.ReadMemStats(&m)
			live = max(live, m.HeapAlloc)
		}
		if p.Tick() == 0 {
			t.Logf("at most %d steps a tick, and %.2f in the mean", worst, float64(c.steps-steps)/ticks)
			break
		}
	}
	t.Logf("a live heap of at most %d MiB, with %d MiB from the system", live>>20, m.Sys>>20)
	if worst > 5 || live > 256<<20 {
		t.Error("that is over 5 steps or 256 MiB")
	}
}

func TestFaultAheadOfTheScoutsShowsOnlyWhenThePlayerGetsThere(t *testing.T) {
	f := rt.Open(t, rt.Recording{Last: 90}.Of(t, rt.Game))
	p, err := NewPlayer(f, rt.Bind(t, rt.Sabotaged(5, func(*rt.World) { panic("boom") })))
	rt.Check(t, err)
	p.SetKeepBytes(DefaultKeepBytes)
	for err = p.SeekTick(t.Context(), 90); err == nil; {
		if got := p.Played().Number; got != p.Tick() || got <= 60 {
			t.Fatalf("tick %d was played to get to %d", got, p.Tick())
		}
		err = p.StepBack()
	}
	if fault, ok := err.(*FaultError); !ok || fault.Tick != 5 || p.Played() != nil || !p.scouts.failed {
		t.Errorf("got %v", err)
	}
	rt.Check(t, p.StepBack())
	rt.Check(t, p.Step())
}

func TestGrowingWorldsStayWithinTheBudget(t *testing.T) {
	type heap struct{ Items ecs.List[int64] }
	c := count(t, sim.Game[heap, uint8]{Name: "heap", Version: "1", TickRate: 60, Step: func(w *heap, t *sim.Tick[uint8]) {
		w.Items.Append(t.Number)
	}})
	const ticks, budget = 6000, 1 << 20
	p, err := NewPlayer(c.record(t, match.Setup{Slots: 1}, ticks, false, func(match.World, int64) []byte { return []byte{0} }), c.Runner)
	rt.Check(t, err)
	p.SetKeepBytes(budget)
	var most int64
	for _, move := range []func() error{p.Step, p.StepBack} {
		for err = move(); err == nil; err = move() {
			held := p.previous.Bytes() + p.current.Bytes()
			for _, k := range p.kept.list {
				held += k.world.Bytes()
			}
			for _, s := range p.scouts.all {
				if s.world != nil {
					held += s.world.Bytes()
				}
			}
			most = max(most, held)
		}
		if err != io.EOF || most > budget || most < budget/2 {
			t.Errorf("at tick %d, having held %d bytes: %v", p.Tick(), most, err)
		}
	}
}
