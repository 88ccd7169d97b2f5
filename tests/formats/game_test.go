// Package formats keeps a replay, a desync report, a save and a snapshot of each
// format version, and shows that this release opens them all.
//
// The stored files are never regenerated, and the game in this file never
// changes. A failure here means that users' files would stop working.
package formats

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

// World has every container, both spaces and every kind of scalar.
type World struct {
	Entities ecs.Entities
	Flat     transform.Space2
	Deep     transform.Space3
	Movers   ecs.Column[Mover]
	Tagged   ecs.Column[struct{}]
	Births   ecs.Events[ecs.Entity]
	Seen     ecs.Cursor
	Queue    ecs.List[ecs.Entity]
	Notes    [2]ecs.List[uint8]
	Rand     sim.Rand
	Scalars  Scalars
}

type Mover struct {
	Awake bool // followed by padding in memory
	Speed fixed.Real
	Spin  fixed.Angle
}

type Scalars struct {
	Paused  bool
	I8      int8
	I16     int16
	I32     int32
	I64     int64
	U8      uint8
	U16     uint16
	U32     uint32
	Changes [3][5]uint16
	hidden  uint64
}

type Input struct {
	Spawn bool
	Push  int16
}

type (
	tick   = sim.Tick[Input]
	system = sim.System[World, Input]
)

var game = sim.Game[World, Input]{
	Name: "formats", Version: "1", TickRate: 4, DataHash: 0xda7a,
	Init: func(w *World, m sim.Match) {
		w.Rand = sim.NewRand(m.Seed)
		for _, b := range m.Settings {
			w.Notes[0].Append(b)
		}
	},
	Step: sim.MustSchedule(sim.Stage[World, Input]{Name: "all", Systems: []system{
		{Name: "listen", Run: listen},
		{Name: "enqueue", Run: enqueue},
		{Name: "move", Run: move},
		{Name: "propagate", Run: func(w *World, _ *tick) { w.Flat.Propagate(); w.Deep.Propagate() }},
	}}).Step,
}

// listen lets every field of a tick reach the world.
func listen(w *World, t *tick) {
	s := &w.Scalars
	s.Paused = t.Paused || s.Paused && !t.Resumed
	for slot, p := range t.Players {
		s.Changes[slot][p.Change]++
		s.I8, s.I16, s.I32, s.I64 = s.I8-int8(p.Input.Push), s.I16-p.Input.Push, s.I32*3-1, s.I64*5+int64(p.Input.Push)
		if p.Present {
			s.U8++
		}
		if p.Replaced {
			s.U16++
		}
		if p.Input.Spawn {
			w.spawn(fixed.Ratio(int64(p.Input.Push), 64))
		}
	}
	for _, c := range t.Commands {
		s.U32 = s.U32<<2 | uint32(c.Slot)
		for _, b := range c.Data {
			w.Notes[1].Append(b)
		}
	}
	s.hidden ^= w.Rand.Uint64()
}

// spawn adds a mover with one child, in both spaces.
func (w *World) spawn(speed fixed.Real) {
	root, child := w.Entities.Spawn(), w.Entities.Spawn()
	y := fixed.FromInt(w.Rand.IntN(50))
	w.Movers.Put(root, Mover{Awake: speed != 0, Speed: speed, Spin: fixed.Turn / 100})
	w.Tagged.Put(child, struct{}{})

	w.Flat.Locals.Put(root, transform.At(fixed.Vector2{Y: y}))
	w.Flat.Locals.Put(child, transform.Transform2{Translation: fixed.Vector2{X: fixed.One}, Scale: fixed.Vector2{X: -fixed.One, Y: fixed.Half}})
	w.Flat.Parents.Put(child, ecs.Parent{Entity: root})
	w.Flat.Depths.Put(child, transform.Depth{Z: y})
	w.Flat.Teleport(root)

	turned := transform.At3(fixed.Vector3{Z: y})
	turned.Rotation = fixed.Quaternion{X: fixed.Half, Y: fixed.Half, Z: fixed.Half, W: fixed.Half}
	w.Deep.Locals.Put(root, turned)
	w.Deep.Locals.Put(child, transform.At3(fixed.Vector3{X: fixed.One, Y: y}))
	w.Deep.Parents.Put(child, ecs.Parent{Entity: root})
	w.Deep.Teleport(child)

	w.Births.Send(root)
}

// enqueue despawns the oldest movers now and then, so that indexes are reused.
// Enough stay for the columns of transforms to span several pages.
func enqueue(w *World, t *tick) {
	for root := range w.Births.Read(&w.Seen) {
		w.Queue.Append(root)
	}
	for t.Number%10 == 0 && w.Queue.Len() > 45 {
		sim.DespawnTree(w, w.Queue.At(0))
		w.Queue.Delete(0)
	}
	if t.Number%7 == 0 {
		w.Births.Advance()
	}
}

func move(w *World, _ *tick) {
	for e, m := range ecs.Query(&w.Movers) {
		if !m.Awake {
			continue
		}
		flat, _ := w.Flat.Locals.Get(e)
		flat.Translation.X += m.Speed
		flat.Rotation += m.Spin
		w.Flat.Locals.Put(e, flat)
		deep, _ := w.Deep.Locals.Get(e)
		deep.Translation.X += m.Speed.Mul(m.Speed)
		w.Deep.Locals.Put(e, deep)
	}
}

var setup = sim.Match{Seed: 1<<63 + 7, Slots: 3, Settings: []byte("level 1")}

// script returns tick n of the stored match.
func script(n int64) *tick {
	t := &tick{Number: n, Paused: n == 50, Resumed: n == 51, Players: []sim.Player[Input]{
		{Present: true, Input: Input{Spawn: n%2 == 1, Push: int16(n/5%7 - 3)}},
		{Present: n < 30 || n >= 40, Replaced: n == 29},
		{Present: n >= 10 && n < 200},
	}}
	for slot := 1; slot < 3; slot++ {
		if t.Players[slot].Present {
			t.Players[slot].Input.Push = int16(n / 8 * 1000)
		}
	}
	switch n {
	case 1:
		t.Players[0].Change, t.Players[1].Change = sim.Joined, sim.Joined
	case 10:
		t.Players[2].Change = sim.Joined
	case 30:
		t.Players[1].Change = sim.Dropped
	case 40:
		t.Players[1].Change = sim.Rejoined
	case 200:
		t.Players[2].Change = sim.Left
	case 60, 150:
		t.Commands = []sim.Command{{Slot: 2, Data: []byte("hello")}, {Slot: 0}}
	}
	return t
}

// worldAt plays the script from the start.
func worldAt(last int64) *World {
	w := new(World)
	game.Init(w, setup)
	for n := int64(1); n <= last; n++ {
		game.Step(w, script(n))
	}
	return w
}
