package physics_test

import (
	"fmt"
	"log"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
	"github.com/lockstep/lockstep/sim/transform"
)

type World struct {
	Entities ecs.Entities
	Space    transform.Space2
	Scene    physics.Scene
}

func xy(x, y int) fixed.Vector2 { return fixed.Vector2{X: fixed.FromInt(x), Y: fixed.FromInt(y)} }

func (w *World) Spawn(b physics.Body, shapes ...physics.Shape) ecs.Entity {
	e := w.Entities.Spawn()
	if err := w.Scene.Add(e, b, shapes...); err != nil {
		panic(err)
	}
	return e
}

func Example() {
	var w World
	w.Scene.Gravity = xy(0, -10)
	w.Spawn(physics.Body{Kind: physics.Static}, physics.Box(20*fixed.One, 2*fixed.One))
	crate := w.Spawn(physics.Body{Position: xy(0, 5)}, physics.Box(fixed.One, fixed.One))

	for range 120 { // in the game's Step
		w.Scene.Step(&w.Space, 60)
		w.Space.Propagate()
	}
	b, _ := w.Scene.Body(crate)
	fmt.Printf("%.2f %v\n", b.Position.Y, w.Scene.Asleep(crate))
	// Output: 1.50 true
}

func ExampleScene_SetBody() {
	var w World
	puck := w.Spawn(physics.Body{}, physics.Circle(fixed.Half))

	b, _ := w.Scene.Body(puck)
	b.Velocity = xy(6, 0)
	if err := w.Scene.SetBody(puck, b); err != nil {
		log.Fatal(err)
	}
	w.Scene.Step(nil, 60)
	fmt.Printf("%.2f\n", w.Scene.Center(puck).X)

	b.Velocity = xy(900, 0)
	fmt.Println(w.Scene.SetBody(puck, b))
	// Output:
	// 0.10
	// physics: entity 0:0: the Velocity is (900, 0); use a speed of at most 400
}

func ExampleTouch() {
	var w World
	var cursor ecs.Cursor // a game keeps it in the world
	coin := physics.Circle(fixed.Half)
	coin.Sensor = true
	w.Spawn(physics.Body{Kind: physics.Static, Position: xy(3, 0)}, coin)
	hero := w.Spawn(physics.Body{Velocity: xy(5, 0)}, physics.Box(fixed.One, 2*fixed.One))

	for range 60 {
		w.Scene.Step(nil, 60)
		for touch := range w.Scene.Begins.Read(&cursor) {
			if other, ok := touch.Other(hero); ok {
				fmt.Println("picked up", other)
				sim.Despawn(&w, other)
			}
		}
	}
	// Output: picked up entity 0:0
}

func ExampleJoint() {
	var w World
	frame := w.Spawn(physics.Body{Kind: physics.Static})
	door := w.Spawn(physics.Body{Position: xy(1, 0)}, physics.Box(2*fixed.One, fixed.One/5))

	hinge := w.Scene.Hinge(frame, door, xy(0, 0))
	hinge.Limit, hinge.MaxAngle = true, fixed.QuarterTurn
	hinge.Spin, hinge.MaxTorque = fixed.HalfTurn, 20*fixed.One
	if err := w.Scene.Join(w.Entities.Spawn(), hinge); err != nil {
		log.Fatal(err)
	}
	for range 60 {
		w.Scene.Step(nil, 60)
	}
	b, _ := w.Scene.Body(door)
	fmt.Printf("%.0f\n", b.Rotation.Degrees())
	// Output: 90
}

func ExampleTileMap() {
	var w World
	level := w.Entities.Spawn()
	block := physics.Box(fixed.One, fixed.One)
	plank := physics.Box(fixed.One, fixed.Half).At(fixed.Vector2{Y: fixed.One / 4})
	plank.OneWay = true
	if err := w.Scene.AddTiles(level, physics.TileMap{Width: 64, Height: 16, Size: fixed.One}, block, plank); err != nil {
		log.Fatal(err)
	}
	if err := w.Scene.SetTile(level, 10, 3, 2); err != nil { // a plank
		log.Fatal(err)
	}

	hit, _ := w.Scene.CastRay(fixed.Vector2{X: 21 * fixed.Half, Y: 9 * fixed.One}, xy(0, -20), physics.Filter{})
	fmt.Printf("cell (%d, %d) at y = %.1f\n", hit.Shape%64, hit.Shape/64, hit.Point.Y)
	// Output: cell (10, 3) at y = 4.0
}

var hills = sim.NewLoader(func(settings []byte) (*physics.Terrain, uint64, error) {
	terrain, err := physics.NewTerrain(1, physics.Chain(xy(-50, 9), xy(-5, 0), xy(5, 0), xy(50, 9))...)
	if err != nil {
		return nil, 0, err
	}
	return terrain, terrain.Hash(), nil
})

func step(w *World, t *sim.Tick[bool]) {
	w.Scene.Attach(hills.From(t.Data))
	w.Scene.Step(&w.Space, 60)
}

func ExampleTerrain() {
	data, err := hills.Load(nil) // the engine does this, through Game.Load
	if err != nil {
		log.Fatal(err)
	}
	var w World
	w.Scene.Gravity = xy(0, -10)
	ball := w.Spawn(physics.Body{Position: xy(0, 3)}, physics.Circle(fixed.One))
	for range 60 {
		step(&w, &sim.Tick[bool]{Data: data})
	}
	fmt.Printf("%.2f\n", w.Scene.Center(ball).Y)
	// Output: 1.00
}

func ExampleScene_AppendOverlaps() {
	var w World
	w.Spawn(physics.Body{Position: xy(2, 0)}, physics.Circle(fixed.Half))
	w.Spawn(physics.Body{Position: xy(9, 0)}, physics.Circle(fixed.Half))

	blast := physics.Circle(3 * fixed.One).At(xy(0, 0))
	for _, o := range w.Scene.AppendOverlaps(nil, blast, physics.Filter{}) {
		w.Scene.ApplyImpulse(o.Entity, o.Normal.Scale(-5*fixed.One), o.Point)
		fmt.Printf("%v is %.1f inside\n", o.Entity, o.Depth)
	}
	// Output: entity 0:0 is 1.5 inside
}

func ExampleOverlaps() {
	punch := physics.Box(40*fixed.One, 12*fixed.One).At(xy(35, 90)) // in pixels, facing right
	torso := physics.Capsule(xy(0, 40), xy(0, 100), 18*fixed.One)
	attacker, defender := xy(400, 0), xy(335, 0)

	fmt.Println(physics.Overlaps(punch.At(attacker), torso.At(defender)))
	fmt.Println(physics.Overlaps(punch.Mirrored().At(attacker), torso.At(defender)))
	// Output:
	// false
	// true
}

func ExampleScene_AppendOutlines() {
	var w World
	w.Spawn(physics.Body{Position: xy(5, 5), Rotation: fixed.QuarterTurn}, physics.Capsule(xy(-1, 0), xy(1, 0), fixed.Half))

	for _, o := range w.Scene.AppendOutlines(nil, xy(0, 0), xy(16, 9)) {
		fmt.Println(o.Kind, o.Shape.AppendPoints(nil), o.Shape.Radius())
	}
	// Output: dynamic [(5, 4) (5, 6)] 0.5
}
