package physics_test

import (
	"flag"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
	"github.com/lockstep/lockstep/simtest"
)

var moverSeeds = flag.Int("mover.seeds", 16, "how many random yards the movers walk in")

// yard is a closed room of 24 by 14 m, full of awkward things, with four movers. It is
// made without floats, so that every target has the same.
type yard struct {
	Entities ecs.Entities
	Scene    physics.Scene
	Rand     sim.Rand
	Movers   [4]ecs.Entity
	Lifts    [3]ecs.Entity
	Tick     int32
}

type yardInput struct {
	X, Y       int8
	Jump, Drop bool
}

// yardWalls is the layer of all that is static and solid.
const yardWalls = 2

func centimetres(x, y int) fixed.Vector2 {
	return fixed.Vector2{X: fixed.Ratio(int64(x), 100), Y: fixed.Ratio(int64(y), 100)}
}

func (y *yard) size(lo, hi int) fixed.Real { return y.spot(lo, hi, 0, 0).X }

func (y *yard) spot(x0, x1, y0, y1 int) fixed.Vector2 {
	return centimetres(x0+y.Rand.IntN(x1-x0+1), y0+y.Rand.IntN(y1-y0+1))
}

func (y *yard) add(b physics.Body, shapes ...physics.Shape) ecs.Entity {
	e := y.Entities.Spawn()
	must(y.Scene.Add(e, b, shapes...))
	return e
}

func (y *yard) wall(at fixed.Vector2, shapes ...physics.Shape) {
	for i := range shapes {
		shapes[i].Layers = yardWalls
	}
	y.add(physics.Body{Kind: physics.Static, Position: at}, shapes...)
}

func (y *yard) build(seed uint64) {
	y.Rand = sim.NewRand(seed)
	r, cm := &y.Rand, centimetres
	if seed%4 != 3 {
		y.Scene.Gravity = cm(int(seed%4/2)*500, -2000)
	}
	// A jagged floor and ceiling, which leave the room between 3 and 11 m high.
	var room []fixed.Vector2
	for x := -1200; x <= 1200; x += 150 {
		room = append(room, y.spot(x, x+149*r.IntN(2), 0, 20+280*r.IntN(2)))
	}
	for x := 1400; x >= -1400; x -= 200 {
		room = append(room, y.spot(x, x, 1100, 1400))
	}
	y.wall(cm(0, 0), physics.Loop(room...)...)
	for range 4 {
		anywhere := func() fixed.Vector2 { return y.spot(-1100, 1100, 0, 1100) }
		y.wall(anywhere(), physics.Box(y.size(2, 400), y.size(2, 100)).Rotated(r.Angle()))
		y.wall(anywhere(), physics.Polygon(cm(0, 0), y.spot(50, 400, 0, 0), y.spot(-200, 200, 20, 90)).Rotated(r.Angle()))
		y.wall(anywhere(), physics.Capsule(cm(0, 0), y.spot(-90, 90, -90, 90), y.size(1, 60)))
		y.wall(anywhere(), physics.Segment(cm(0, 0), y.spot(10, 300, -300, 300)))
		plank := physics.Box(y.size(50, 400), y.size(2, 30))
		plank.OneWay, plank.Conveyor = true, y.size(-300, 300)
		y.add(physics.Body{Kind: physics.Static, Position: anywhere(), Rotation: r.Angle() / 8}, plank)
		y.add(physics.Body{Position: anywhere(), Mass: y.size(10, 5000)}, physics.Box(y.size(20, 150), y.size(20, 150)))
		y.add(physics.Body{Position: anywhere(), Velocity: y.spot(-9000, 9000, -900, 900), Bullet: r.IntN(2) == 0}, physics.Circle(y.size(5, 50)))
	}
	tiles, ramp := y.Entities.Spawn(), physics.Polygon(cm(-50, -50), cm(50, -50), cm(50, 50))
	kinds := []physics.Shape{physics.Box(fixed.One, fixed.One), physics.Box(fixed.One, fixed.Half).At(cm(0, -25)), ramp, ramp.Mirrored(), ramp.Rotated(fixed.Turn / 2)}
	for i := range kinds {
		kinds[i].Layers = yardWalls
	}
	must(y.Scene.AddTiles(tiles, physics.TileMap{Position: cm(-400, 200), Width: 8, Height: 4, Size: fixed.One}, kinds...))
	for i := range int32(32) {
		must(y.Scene.SetTile(tiles, i%8, i/8, uint8(max(r.IntN(12)-6, 0))))
	}
	for i := range y.Lifts {
		deck := physics.Box(y.size(100, 500), y.size(5, 200))
		deck.OneWay = i == 0
		y.Lifts[i] = y.add(physics.Body{Kind: physics.Kinematic, Position: y.spot(-900, 900, 100, 600), Velocity: y.spot(-900, 900, -900, 900), Spin: r.Angle() / 2 * fixed.Angle(i/2)}, deck)
	}
	for i, shape := range []physics.Shape{
		physics.Capsule(cm(0, 30), cm(0, 150), fixed.Ratio(3, 10)), physics.Box(y.size(20, 100), y.size(20, 180)),
		physics.Circle(y.size(10, 50)), physics.Polygon(cm(0, -40), cm(30, 0), cm(0, 50), cm(-30, 0)).Rounded(y.size(0, 5)),
	} {
		at := y.spot(-1000, 1000, 400, 900)
		for len(y.Scene.AppendOverlaps(nil, shape.At(at), physics.Filter{})) > 0 {
			at = y.spot(-1000, 1000, 400, 900)
		}
		y.Movers[i] = y.add(physics.Body{Position: at}, shape)
		must(y.Scene.SetMover(y.Movers[i], physics.Mover{MaxSlope: fixed.Degrees(y.size(0, 8000)), StepHeight: y.size(0, 60)}))
	}
}

func (y *yard) step(inputs []yardInput, rate int) {
	y.Tick++
	for i, e := range y.Lifts {
		if b, _ := y.Scene.Body(e); y.Tick%int32(30+17*i) == 0 {
			b.Velocity = b.Velocity.Neg()
			must(y.Scene.SetBody(e, b))
		}
	}
	for i, in := range inputs {
		m, _ := y.Scene.Mover(y.Movers[i])
		// Mostly a walk, and at times a dash of up to 50 m/s.
		speed := func(axis int8) fixed.Real { return fixed.Ratio(int64(axis)*int64(axis)*int64(axis), 40_000) }
		m.Velocity.X, m.DropThrough = speed(in.X), in.Drop
		if y.Scene.Gravity == (fixed.Vector2{}) || in.Jump && (m.Grounded || in.Y > 100) {
			m.Velocity.Y = speed(in.Y)
		}
		m.Velocity = m.Velocity.ClampLength(300 * fixed.One)
		must(y.Scene.SetMover(y.Movers[i], m))
	}
	y.Scene.Step(nil, rate)
}

// shuffleYard changes some of the inputs.
func shuffleYard(r *sim.Rand, inputs []yardInput) {
	for i := range inputs {
		if r.IntN(15) == 0 {
			inputs[i] = yardInput{int8(r.IntN(256) - 128), int8(r.IntN(256) - 128), r.IntN(2) == 0, r.IntN(6) == 0}
		}
	}
}

func TestMoversNeverEndInAWall(t *testing.T) {
	seeds, deepest, grounded, crushed := *moverSeeds, fixed.Real(0), 0, 0
	if testing.Short() {
		seeds = 4
	}
	var found []physics.Overlap
	for seed := range uint64(seeds) {
		y, r, inputs := new(yard), sim.NewRand(seed), make([]yardInput, 4)
		y.build(seed)
		for range 600 {
			shuffleYard(&r, inputs)
			y.step(inputs, []int{60, 60, 30, 144, 20}[seed%5])
			for i, e := range y.Movers {
				b, _ := y.Scene.Body(e)
				shape, _ := y.Scene.Shape(e, 0)
				found = y.Scene.AppendOverlaps(found[:0], shape.At(b.Position), physics.Filter{Mask: yardWalls})
				for _, o := range found {
					if deepest = max(deepest, o.Depth); o.Depth > fixed.One/10_000 {
						t.Fatalf("seed %d, tick %d: mover %d is at %v, in %+v", seed, y.Tick, i, b.Position, o)
					}
				}
				if p := b.Position; p.X.Abs() > 14*fixed.One || p.Y < -fixed.One/1000 || p.Y > 14*fixed.One {
					t.Fatalf("seed %d, tick %d: mover %d has left the room, and is at %v", seed, y.Tick, i, p)
				}
				if m, _ := y.Scene.Mover(e); m.Crushed {
					crushed++
				} else if m.Grounded {
					grounded++
				}
			}
		}
		if err := sim.Decode(new(yard), sim.Encode(y)); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	t.Logf("of %d moves, %d ended on the ground and %d crushed; the deepest was %.3f mm in a wall", seeds*2400, grounded, crushed, deepest*1000)
	if grounded < seeds*200 || crushed == 0 {
		t.Error("the walks are too tame to show anything")
	}
}

// A mover that hangs on something without standing on it could never jump again.
func TestMoversDoNotHangInTheAir(t *testing.T) {
	for seed := range uint64(*moverSeeds) {
		y, r, inputs := new(yard), sim.NewRand(seed), make([]yardInput, 4)
		y.build(seed)
		// Where gravity is tilted, a steady speed along x can hold a mover up under a ceiling.
		if g := y.Scene.Gravity; g.X != 0 || g.Y == 0 || testing.Short() && seed > 4 {
			continue
		}
		var last [4]fixed.Vector2
		var still [4]int
		for range 300 {
			shuffleYard(&r, inputs)
			for i := range inputs {
				inputs[i].Jump = inputs[i].Jump && y.Tick%100 < 30
			}
			y.step(inputs, 60)
			for i, e := range y.Movers {
				b, _ := y.Scene.Body(e)
				m, _ := y.Scene.Mover(e)
				still[i]++
				if m.Grounded || m.Crushed || !b.Position.WithinDistance(last[i], fixed.One/100) {
					last[i], still[i] = b.Position, 0
				}
				if still[i] == 60 {
					t.Errorf("seed %d, tick %d: mover %d hangs at %v, and is %+v", seed, y.Tick, i, b.Position, m)
				}
			}
		}
	}
}

func TestMoversSync(t *testing.T) {
	game := sim.Game[yard, yardInput]{
		Name: "yard", Version: "1", TickRate: 60,
		Init: func(y *yard, _ sim.Match) { y.build(1) },
		Step: func(y *yard, t *sim.Tick[yardInput]) {
			inputs := make([]yardInput, 4)
			for i := range inputs {
				inputs[i] = t.Players[i].Input
			}
			y.step(inputs, 60)
		},
	}
	if err := simtest.Sync(game, simtest.Script[yard, yardInput]{Match: sim.Match{Slots: 4}, Ticks: 150}); err != nil {
		t.Fatal(err)
	}
}

func TestMoversRollBack(t *testing.T) {
	y, other, r, inputs := new(yard), new(yard), sim.NewRand(2), make([]yardInput, 4)
	y.build(4)
	for range 200 {
		fresh := new(yard)
		must(sim.Decode(fresh, sim.Encode(y)))
		sim.Copy(other, y)
		shuffleYard(&r, inputs)
		for _, w := range []*yard{y, fresh, other} {
			if w.step(inputs, 60); sim.Checksum(w) != sim.Checksum(y) {
				t.Fatalf("on tick %d: %v", y.Tick, sim.Diff(y, w)[0])
			}
		}
		other.step([]yardInput{{X: 100}, {X: -100}, {Y: 120, Jump: true}, {Drop: true}}, 60)
	}
}

func TestMoversAllocateNothing(t *testing.T) {
	y, start, inputs := new(yard), new(yard), make([]yardInput, 4)
	start.build(0)
	play := func() {
		r := sim.NewRand(3)
		sim.Copy(y, start)
		clear(inputs)
		for range 100 {
			shuffleYard(&r, inputs)
			y.step(inputs, 60)
		}
	}
	play()
	if n := testing.AllocsPerRun(2, play); n != 0 {
		t.Errorf("100 ticks allocate %v times", n)
	}
}

// The hash is of what a game can see of the movers on every tick.
func TestGoldenMovers(t *testing.T) {
	var trace struct {
		Before   uint64
		Position fixed.Vector2
		Mover    physics.Mover
	}
	for seed := range uint64(4) {
		y, r, inputs := new(yard), sim.NewRand(seed), make([]yardInput, 4)
		y.build(seed)
		for range 200 {
			shuffleYard(&r, inputs)
			y.step(inputs, 60)
			for _, e := range y.Movers {
				b, _ := y.Scene.Body(e)
				trace.Mover, _ = y.Scene.Mover(e)
				trace.Position = b.Position
				trace.Before = sim.Checksum(&trace)
			}
		}
	}
	if want := uint64(0x25d4f9211aa0ab1d); trace.Before != want {
		t.Errorf("the hash is %#x, want %#x", trace.Before, want)
	}
}

func BenchmarkMovers(b *testing.B) {
	y, r, inputs := new(yard), sim.NewRand(0), make([]yardInput, 4)
	y.build(0)
	for b.Loop() {
		shuffleYard(&r, inputs)
		y.step(inputs, 60)
	}
}
