package brawl

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
	"github.com/lockstep/lockstep/sim/transform"
)

// The picture, which holds every stage. What gets 3 m beyond it is lost.
const (
	Left   = -8 * fixed.One
	Right  = 8 * fixed.One
	Bottom = -3 * fixed.One
	Top    = 7 * fixed.One
)

func outside(p fixed.Vector2) bool {
	const margin = 3 * fixed.One
	return p.X < Left-margin || p.X > Right+margin || p.Y < Bottom-margin || p.Y > Top+margin
}

// Stage is a place to fight, as it is at the start.
type Stage struct {
	Name   string
	Pieces []Piece
	Starts [Seats]fixed.Vector2 // each is over ground
}

// Piece is a box in a [Stage].
type Piece struct {
	Kind         Kind
	Center, Size fixed.Vector2
	Travel       fixed.Vector2 // how far a lift goes each way from Center
}

// Stages are what Settings.Stage chooses from. They are read-only.
var Stages = []Stage{{
	Name: "Gorge",
	Pieces: []Piece{
		ground(-620, -240), ground(240, 620), slab(Bridge, -240, 240, 0),
		slab(Ledge, -500, -260, 210), slab(Ledge, 260, 500, 210), lift(0, 400, xy(250, 0)),
		crate(-560, 0), crate(-560, 1), crate(560, 0), crate(560, 1),
	},
	Starts: [Seats]fixed.Vector2{xy(-400, 60), xy(400, 60), xy(-380, 270), xy(380, 270)},
}, {
	Name: "Depot",
	Pieces: []Piece{
		ground(-460, 460), slab(Ledge, -150, 150, 380), lift(-590, 130, xy(0, 170)), lift(590, 130, xy(0, -170)),
		slab(Ledge, -400, -200, 210), slab(Ledge, 200, 400, 210),
		crate(-85, 0), crate(0, 0), crate(85, 0), crate(-42, 1), crate(42, 1), crate(0, 2),
	},
	Starts: [Seats]fixed.Vector2{xy(-320, 60), xy(320, 60), xy(-300, 270), xy(300, 270)},
}}

// These take centimetres. The ground's top is at 0.

func ground(left, right int64) Piece {
	return Piece{Kind: Ground, Center: xy((left+right)/2, -100), Size: xy(right-left, 200)}
}

func slab(kind Kind, left, right, top int64) Piece {
	return Piece{Kind: kind, Center: xy((left+right)/2, top-10), Size: xy(right-left, 20)}
}

func lift(x, top int64, travel fixed.Vector2) Piece {
	p := slab(Lift, x-100, x+100, top)
	p.Travel = travel
	return p
}

func crate(x, row int64) Piece {
	return Piece{Kind: Crate, Center: xy(x, 40+80*row), Size: xy(80, 80)}
}

// The layers of shapes. Fighters pass through each other.
const (
	floorLayer = 1 << iota
	crateLayer
	fighterLayer
	bombLayer
)

func (w *World) build(p Piece) {
	thing := Thing{Kind: p.Kind, Size: p.Size, Slot: Nobody, home: p.Center, travel: p.Travel}
	body, box := physics.Body{Kind: physics.Static, Position: p.Center}, physics.Box(p.Size.X, p.Size.Y)
	switch p.Kind {
	case Ledge:
		box.OneWay = true
	case Lift:
		body.Kind, box.OneWay = physics.Kinematic, true
	case Crate:
		body.Kind, body.Mass, box.Layers = physics.Dynamic, 20*fixed.One, crateLayer
	case Bridge:
		w.hang(p)
		return
	}
	w.Things.Put(w.spawn(body, box), thing)
}

// hang makes a bridge of planks, each hinged to the one before.
func (w *World) hang(p Piece) {
	const planks = 8
	size := fixed.Vector2{X: p.Size.X / planks, Y: p.Size.Y}
	half := fixed.Vector2{X: size.X / 2}
	at := p.Center.Sub(fixed.Vector2{X: p.Size.X / 2})
	posts := w.spawn(physics.Body{Kind: physics.Static})
	last := posts
	for range planks {
		body := physics.Body{Position: at.Add(half), Mass: 10 * fixed.One, Damping: 2 * fixed.One, SpinDamping: 2 * fixed.One}
		shape := physics.Box(size.X, size.Y)
		shape.Mask = ^uint32(floorLayer)
		plank := w.spawn(body, shape)
		w.Things.Put(plank, Thing{Kind: Bridge, Size: size, Slot: Nobody})
		must(w.Scene.Join(plank, w.Scene.Hinge(last, plank, at)))
		last, at.X = plank, at.X+size.X
	}
	must(w.Scene.Join(w.Entities.Spawn(), w.Scene.Hinge(last, posts, at)))
}

func (w *World) spawn(b physics.Body, shapes ...physics.Shape) ecs.Entity {
	e := w.Entities.Spawn()
	must(w.Scene.Add(e, b, shapes...))
	w.Space.Locals.Put(e, transform.At(b.Position))
	return e
}

// driveLifts gives each lift the velocity that takes it to where it belongs on a tick.
func (w *World) driveLifts(tick int64) {
	const period = 7 * second
	swing := (fixed.Turn * fixed.Angle(tick%period) / period).Sin()
	for e, thing := range ecs.Query(&w.Things) {
		if thing.Kind == Lift {
			body, _ := w.Scene.Body(e)
			body.Velocity = thing.home.Add(thing.travel.Scale(swing)).Sub(body.Position).Scale(second * fixed.One)
			must(w.Scene.SetBody(e, body))
		}
	}
}
