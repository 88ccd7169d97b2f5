package physics_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/kernel"
	"github.com/lockstep/lockstep/internal/tool/scenes"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
	"github.com/lockstep/lockstep/simtest"
)

func (w *world) shoot(x, y, vx float64) ecs.Entity {
	return w.add(physics.Body{Position: vec(x, y), Velocity: vec(vx, 0), Mass: num(20)}, ball(0.5))
}

func TestASmashedPyramidGoesOnAlikeAfterADecodeOrACopy(t *testing.T) {
	w := floored()
	w.pyramid(8, physics.Body{})
	other := w.copy()
	for tick := range 240 {
		if tick == 70 {
			w.shoot(-12, 2, 30)
		}
		joined := w.decoded(t)
		other.shoot(6, 3, -20)
		other.run(3)
		sim.Copy(other, w)
		for _, each := range []*world{w, joined, other} {
			each.run(1)
		}
		same(t, fmt.Sprint("decoded on tick ", tick), w, joined)
		same(t, fmt.Sprint("copied on tick ", tick), w, other)
	}
}

func TestAMispredictedMissileLeavesNothingBehind(t *testing.T) {
	peer := floored()
	peer.pyramid(4, physics.Body{})
	peer.run(10)
	w := peer.copy()
	missile := w.shoot(-3, 0.5, 20)
	w.run(6)
	sim.Despawn(w, missile)
	w.run(2)
	sim.Copy(w, peer)
	for _, each := range []*world{w, peer} {
		if e := each.add(at(-2.51, 0.5), ball(0.5)); e.Index() != missile.Index() {
			t.Fatalf("%v does not have the index of %v", e, missile)
		}
		each.run(30)
	}
	same(t, "after the rollback", w, peer)

	// In one timeline too, the heir of an index starts without its impulses.
	w = floored()
	base := w.add(at(0, 0.5), box(1, 1))
	load := w.add(physics.Body{Position: vec(0, 1.5), Mass: num(100)}, box(1, 1))
	w.run(20)
	sim.Despawn(w, load)
	sim.Despawn(w, base)
	heir := w.add(physics.Body{Position: vec(0, 0.501), NoGravity: true}, box(1, 1))
	if w.run(1); heir.Index() != base.Index() || w.body(heir).Velocity != (fixed.Vector2{}) {
		t.Errorf("%v has the velocity %v", heir, w.body(heir).Velocity)
	}
}

func TestJoiningWhileAStackSleeps(t *testing.T) {
	w := floored()
	top := w.pyramid(10, physics.Body{})
	if w.run(120); !w.Asleep(top) {
		t.Fatal("the stack is awake")
	}
	joined, rested := w.decoded(t), w.y(top)
	for _, each := range []*world{w, joined} {
		each.add(physics.Body{Position: vec(-5.3, 0.1), Velocity: vec(3, 0)}, ball(0.1))
	}
	woke := false
	for tick := range 60 {
		w.run(1)
		joined.run(1)
		same(t, fmt.Sprint("on tick ", tick), w, joined)
		near(t, "the top's height", joined.y(top), rested, 0.0005)
		woke = woke || !joined.Asleep(top)
	}
	if !woke {
		t.Error("the ball did not wake the stack")
	}
}

// changedPages counts the blocks of 4 KiB in which two encodings of one size differ.
func changedPages(a, b []byte) (pages int) {
	for i := 0; i < len(a); i += 4096 {
		if end := min(i+4096, len(a)); len(a) != len(b) || !slices.Equal(a[i:end], b[i:end]) {
			pages++
		}
	}
	return pages
}

func TestSleepersAndTilesCostNothing(t *testing.T) {
	w := earth()
	level := w.Entities.Spawn()
	must(w.AddTiles(level, physics.TileMap{Width: 256, Height: 256, Size: fixed.One}, box(1, 1)))
	for i := range int32(256 * 128) {
		must(w.SetTile(level, i%256, i/256*2, 1))
	}
	var sleeper ecs.Entity
	for i := range 10_000 {
		sleeper = w.add(at(float64(i%250)+0.5, float64(i/250*2)+1.25), box(0.5, 0.5))
	}
	for i := range 10 {
		w.add(physics.Body{Position: vec(float64(20*i+5), 201.25), Velocity: vec(1, 0), Spin: -fixed.Radians(num(4))}, ball(0.25))
	}
	w.run(40)
	before, kept := sim.Encode(w), w.copy()
	w.run(1)
	if !w.Asleep(sleeper) {
		t.Fatal("the boxes are awake")
	}
	between(t, "changed blocks of 4 KiB", float64(changedPages(before, sim.Encode(w))), 1, 8)
	dirty := physics.DirtyPages(&w.Scene, func() { w.run(1) })
	between(t, "pages written", float64(dirty), 1, 3)
	if n := testing.AllocsPerRun(20, func() { w.run(1); sim.Copy(kept, w); sim.Checksum(w) }); n != 0 {
		t.Errorf("a tick allocates %v times", n)
	}
}

func TestAStepOfAPileAllocatesNothingAndChangesLittle(t *testing.T) {
	w := scenes.Pyramid(20).Build()
	step := func() { w.Scene.Step(nil, 60) }
	for range 30 {
		step()
	}
	if n := testing.AllocsPerRun(20, step); n != 0 {
		t.Errorf("a step allocates %v times", n)
	}
	between(t, "bytes that a step writes for each body", float64(physics.WrittenBytes(&w.Scene))/210, 50, 200)
}

// playBusy returns the busy scene after some ticks of scripted players.
func playBusy(ticks int64, each func(*scenes.BusyWorld, *sim.Tick[scenes.BusyInput])) *scenes.BusyWorld {
	data, err := scenes.Hills.Load(nil)
	must(err)
	w, r := new(scenes.BusyWorld), sim.NewRand(7)
	scenes.Busy.Init(w, sim.Match{Seed: 3, Slots: 4, Data: data})
	tick := sim.Tick[scenes.BusyInput]{Players: make([]sim.Player[scenes.BusyInput], 4), Data: data}
	for tick.Number = 1; tick.Number <= ticks; tick.Number++ {
		if bits := r.Uint64(); bits%4 == 0 {
			tick.Players[bits>>8%4].Input = scenes.BusyInput{Run: int8(bits >> 16), Jump: bits>>24%2 == 0, Drop: bits>>25%4 == 0, Fire: tick.Number > 100}
		}
		scenes.Busy.Step(w, &tick)
		if each != nil {
			each(w, &tick)
		}
	}
	return w
}

func TestGoldenBusyScene(t *testing.T) {
	for _, kind := range kernel.Available()[:max(1, len(kernel.Available())-1)] { // the reference runs the portable loops
		previous := kernel.Use(kind)
		w := playBusy(400, nil)
		kernel.Use(previous)
		if got := sim.Checksum(w); got != 0x67a51c5b8c011304 {
			t.Errorf("%s: the checksum is %#x", kind, got)
		}
		if min(w.Begins, w.Ends, w.Hits, w.Breaks, w.Found) == 0 {
			t.Errorf("it is not busy: %d begins, %d ends, %d hits, %d breaks, %d overlaps", w.Begins, w.Ends, w.Hits, w.Breaks, w.Found)
		}
	}
}

func TestTheBusySceneKeepsInSync(t *testing.T) {
	script := simtest.Script[scenes.BusyWorld, scenes.BusyInput]{Match: sim.Match{Slots: 4, Seed: 5}, Ticks: 500}
	if testing.Short() {
		script.Ticks = 100
	}
	if err := simtest.Sync(scenes.Busy, script); err != nil {
		t.Fatal(err)
	}
}

func TestReadersRunInParallelAndLeaveTheChecksum(t *testing.T) {
	playBusy(40, func(w *scenes.BusyWorld, tick *sim.Tick[scenes.BusyInput]) {
		before := sim.Checksum(w)
		var readers sync.WaitGroup
		var seen [3]string
		for i := range seen {
			readers.Go(func() {
				w.Scene.Attach(scenes.Hills.From(tick.Data))
				hit, _ := w.Scene.CastRay(vec(-19, 1), vec(40, 3), physics.Filter{})
				seen[i] = fmt.Sprint(hit, w.Scene.AppendContacts(nil, w.Heroes[0]), len(w.Scene.AppendOutlines(nil, vec(-20, 0), vec(20, 14))))
			})
		}
		if readers.Wait(); seen[0] != seen[1] || seen[1] != seen[2] || sim.Checksum(w) != before {
			t.Fatalf("tick %d: %q", tick.Number, seen)
		}
	})
}

func TestADesyncIsExplainedByBodyAndField(t *testing.T) {
	a := floored()
	crate := a.add(at(0, 0.5), box(1, 1))
	a.run(5)
	b := a.copy()
	b.ApplyImpulse(crate, vec(1, 0), b.Center(crate))
	mentions(t, fmt.Sprint(sim.Diff(a, b)[0]), "Scene.motions["+crate.String()+"].Velocity.X")
	a.run(1)
	b.run(1)
	mentions(t, fmt.Sprint(sim.Diff(a, b)), "contacts[", "B:"+crate.String(), "friction")
}
