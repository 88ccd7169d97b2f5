package scenes

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
	"github.com/lockstep/lockstep/sim/transform"
)

// BusyWorld is a scene with every feature in use. A golden test pins its checksums.
type BusyWorld struct {
	Entities ecs.Entities
	Rand     sim.Rand
	Space    transform.Space2
	Scene    physics.Scene

	Tiles, Lift, Motor ecs.Entity
	Heroes             [4]ecs.Entity
	Shots              [8]ecs.Entity

	// What the events and queries have said, so that they are in the checksum too.
	Begins, Ends, Hits, Breaks, Found int32
	Sum                               fixed.Real
	Cursors                           [4]ecs.Cursor
}

// BusyInput steers a player's capsule.
type BusyInput struct {
	Run              int8
	Jump, Drop, Fire bool
}

// Hills loads the busy scene's terrain.
var Hills = sim.NewLoader(func([]byte) (*physics.Terrain, uint64, error) {
	t, err := physics.NewTerrain(1, physics.Loop(cm(-2000, 0), cm(-1200, 0), cm(-900, 0), cm(0, 0), cm(1200, 0), cm(1500, 80),
		cm(1700, 60), cm(2000, 200), cm(2000, 1400), cm(-2000, 1400))...)
	if err != nil {
		return nil, 0, err
	}
	return t, t.Hash(), nil
})

// Busy is the game of the busy scene, for up to 4 players.
var Busy = sim.Game[BusyWorld, BusyInput]{
	Name: "busy", Version: "1", TickRate: 60, Load: Hills.Load, Init: (*BusyWorld).init, Step: (*BusyWorld).step,
}

func (w *BusyWorld) add(b physics.Body, shapes ...physics.Shape) ecs.Entity {
	e := w.Entities.Spawn()
	must(w.Scene.Add(e, b, shapes...))
	return e
}

func (w *BusyWorld) join(j physics.Joint) ecs.Entity {
	e := w.Entities.Spawn()
	must(w.Scene.Join(e, j))
	return e
}

func box(width, height int) physics.Shape {
	size := cm(width, height)
	return physics.Box(size.X, size.Y)
}

func at(x, y int) physics.Body { return physics.Body{Position: cm(x, y)} }

func (w *BusyWorld) init(m sim.Match) {
	s := &w.Scene
	w.Rand, s.Gravity = sim.NewRand(m.Seed), cm(0, -1000)
	s.Attach(Hills.From(m.Data))

	plank, belt, water := box(100, 20).At(cm(0, 40)), box(400, 30).At(cm(-1600, 700)), box(300, 200).At(cm(-1800, 100))
	plank.OneWay, belt.Conveyor, water.Sensor = true, 2*fixed.One, true
	fixture := w.add(physics.Body{Kind: physics.Static}, belt, water, physics.Segment(cm(1900, 700), cm(1600, 900)))
	w.Tiles = w.Entities.Spawn()
	must(s.AddTiles(w.Tiles, physics.TileMap{Position: cm(-1500, 0), Width: 8, Height: 4, Size: fixed.One},
		box(100, 100), physics.Polygon(cm(-50, -50), cm(50, -50), cm(-50, 50)), plank))
	for i, kind := range "11111112" + "11112000" + "00000000" + "00033330" {
		must(s.SetTile(w.Tiles, int32(i%8), int32(i/8), uint8(kind-'0')))
	}
	deck := box(200, 20)
	deck.OneWay = true
	w.Lift = w.add(physics.Body{Kind: physics.Kinematic, Position: cm(-500, 100), Velocity: cm(0, 200)}, deck)

	crate := box(60, 60)
	crate.Report = true
	for row := range 4 {
		for i := range 4 - row {
			w.add(at(200+60*i+30*row, 30+60*row), crate)
		}
	}
	ball, ghost := physics.Circle(fixed.One/4), physics.Circle(fixed.One/3)
	ball.Restitution, ghost.Layers, ghost.Mask = fixed.One*4/5, 2, 2
	w.add(at(1750, 1100), ball)
	w.add(at(-1700, 760), crate)
	w.add(physics.Body{Position: cm(-1800, 400), GravityScale: fixed.Half, Damping: fixed.One}, box(60, 30).Rounded(fixed.One/10))
	w.add(physics.Body{Position: cm(0, 900), NoGravity: true, Spin: fixed.Turn, SpinDamping: fixed.One}, ghost)
	hammer := w.add(at(-1100, 600), box(120, 15), physics.Polygon(cm(60, -25), cm(100, 0), cm(60, 25)))
	flag := w.Entities.Spawn()
	w.Space.Locals.Put(flag, transform.At(cm(0, 50)))
	w.Space.Parents.Put(flag, ecs.Parent{Entity: hammer})
	for slot := range min(m.Slots, len(w.Heroes)) {
		hero := physics.Capsule(cm(0, -30), cm(0, 30), fixed.One*3/10)
		hero.Report = true
		w.Heroes[slot] = w.add(physics.Body{Position: cm(-1000+300*slot, 480), FixedRotation: true}, hero)
	}
	w.machines(fixture)
}

func (w *BusyWorld) machines(fixture ecs.Entity) {
	s, last := &w.Scene, fixture
	for i := range 6 { // a bridge, whose far end gives way under the weight that falls on it
		next := w.add(at(50+100*i, 600), box(100, 15))
		w.join(s.Hinge(last, next, cm(100*i, 600)))
		last = next
	}
	weak := s.Distance(last, fixture, cm(600, 600), cm(650, 650))
	weak.BreakForce = 150 * fixed.One
	w.join(weak)
	w.add(physics.Body{Position: cm(400, 1250), Mass: 20 * fixed.One}, box(80, 80))

	car := w.add(at(900, 80), box(200, 40))
	for _, x := range []int{830, 970} {
		axle := s.Wheel(car, w.add(at(x, 35), physics.Circle(fixed.One*35/100)), cm(x, 35), cm(0, 100))
		axle.Limit, axle.Min, axle.Max, axle.MaxTorque, axle.Spin = true, -fixed.One/4, fixed.One/4, 5*fixed.One, -fixed.Turn
		w.Motor = w.join(axle)
	}
	w.join(s.Weld(car, w.add(at(860, 130), box(15, 60)), cm(860, 100)))

	piston := s.Slider(fixture, w.add(at(1200, 500), box(100, 30)), cm(1200, 500), cm(100, 100))
	piston.Limit, piston.Max, piston.Speed, piston.MaxForce = true, 2*fixed.One, fixed.One, 20*fixed.One
	w.join(piston)
	spring := s.Distance(fixture, w.add(at(-150, 1100), box(40, 40)), cm(-300, 1300), cm(-150, 1100))
	spring.Hertz, spring.DampingRatio = fixed.One, fixed.One/5
	w.join(spring)
	flap := s.Hinge(fixture, w.add(at(-700, 1000), box(200, 15)), cm(-800, 1000))
	flap.Limit, flap.MinAngle, flap.Hertz = true, -fixed.Turn/8, fixed.Half
	w.join(flap)
}

func (w *BusyWorld) step(t *sim.Tick[BusyInput]) {
	s := &w.Scene
	s.Attach(Hills.From(t.Data))
	for slot, p := range t.Players[:min(len(t.Players), len(w.Heroes))] {
		w.steer(w.Heroes[slot], p.Input)
	}
	if t.Number%90 == 0 {
		lift, _ := s.Body(w.Lift)
		lift.Velocity = lift.Velocity.Neg()
		must(s.SetBody(w.Lift, lift))
		axle, _ := s.Joint(w.Motor)
		axle.Spin = -axle.Spin
		must(s.Join(w.Motor, axle))
	}
	if t.Number%25 == 0 {
		must(s.SetTile(w.Tiles, int32(w.Rand.Uint64()%8), 1, uint8(w.Rand.Uint64()%4)))
	}
	s.Step(&w.Space, 60)
	w.Space.Propagate()

	for range s.Begins.Read(&w.Cursors[0]) {
		w.Begins++
	}
	for range s.Ends.Read(&w.Cursors[1]) {
		w.Ends++
	}
	for hit := range s.Hits.Read(&w.Cursors[2]) {
		w.Hits++
		w.Sum += hit.Speed
	}
	for broken := range s.Breaks.Read(&w.Cursors[3]) {
		w.Breaks++
		sim.Despawn(w, broken.Joint)
	}
}

func (w *BusyWorld) steer(hero ecs.Entity, in BusyInput) {
	s, others := &w.Scene, physics.Filter{Except: hero}
	b, _ := s.Body(hero)
	b.DropThrough = in.Drop
	must(s.SetBody(hero, b))
	s.ApplyForce(hero, cm(10*int(in.Run), 0), b.Position)
	if _, grounded := s.CastShape(physics.Circle(fixed.One/4).At(b.Position), cm(0, -40), others); grounded && in.Jump {
		s.ApplyImpulse(hero, cm(0, 200), b.Position)
	}
	aim := fixed.Angle(w.Rand.Uint64() >> 32).Direction()
	if hit, ok := s.CastRay(b.Position, aim.Scale(30*fixed.One), others); ok {
		w.Sum += hit.Fraction
		if in.Fire && w.Rand.Uint64()%8 == 0 {
			s.ApplyTorque(hit.Entity, fixed.One)
			shot := &w.Shots[w.Rand.Uint64()%uint64(len(w.Shots))]
			sim.Despawn(w, *shot)
			*shot = w.add(physics.Body{Position: b.Position.Add(aim), Velocity: aim.Scale(80 * fixed.One), Bullet: true}, physics.Circle(fixed.One/10))
		}
	}
	var room [16]physics.Overlap
	w.Found += int32(len(s.AppendOverlaps(room[:0], box(300, 300).At(b.Position), physics.Filter{Sensors: true})))
}
