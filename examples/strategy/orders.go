package main

import (
	"encoding/binary"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
)

// An order is the content of a command.
type order struct {
	verb     verb
	from, to point      // select: the corners of a box; move: to is the goal
	target   ecs.Entity // attack
}

type verb uint8

const (
	selectUnits verb = iota // the sender's units in a box, and no others
	move                    // the selection, keeping its formation
	attack                  // one enemy unit with the selection
)

type point struct{ x, y uint16 }

func (p point) vector() fixed.Vector2 {
	return fixed.Vector2{X: fixed.FromInt(p.x), Y: fixed.FromInt(p.y)}
}

const orderSize = 17

func (o order) encode() []byte {
	b := []byte{byte(o.verb)}
	for _, n := range [...]uint16{o.from.x, o.from.y, o.to.x, o.to.y} {
		b = binary.LittleEndian.AppendUint16(b, n)
	}
	return binary.LittleEndian.AppendUint64(b, o.target.Bits())
}

// parseOrder trusts nothing: a command is whatever its sender chose, and a
// panic here would end the match for everyone.
func parseOrder(b []byte) (o order, ok bool) {
	if len(b) != orderSize || verb(b[0]) > attack {
		return order{}, false
	}
	le := binary.LittleEndian
	return order{
		verb:   verb(b[0]),
		from:   point{le.Uint16(b[1:]), le.Uint16(b[3:])},
		to:     point{le.Uint16(b[5:]), le.Uint16(b[7:])},
		target: ecs.FromBits(le.Uint64(b[9:])),
	}, true
}

func (w *World) obey(slot uint8, o order) {
	w.Armies[slot].Orders++
	switch o.verb {
	case selectUnits:
		w.selectBox(slot, o.from.vector(), o.to.vector())
	case move:
		w.march(slot, o.to.vector())
	case attack:
		w.hunt(slot, o.target)
	}
}

func (w *World) selectBox(slot uint8, low, high fixed.Vector2) {
	for _, row := range ecs.Join(&w.Units, &w.Positions) {
		if u, p := row.First, row.Second; u.Slot == slot {
			u.Selected = low.X <= p.X && p.X <= high.X && low.Y <= p.Y && p.Y <= high.Y
		}
	}
}

func (w *World) march(slot uint8, goal fixed.Vector2) {
	var sum fixed.Vector2
	var n int64
	for _, row := range ecs.Pairs(&w.Units, &w.Positions) {
		if row.First.Slot == slot && row.First.Selected {
			sum, n = sum.Add(row.Second), n+1
		}
	}
	if n == 0 {
		return
	}
	shift := goal.Sub(fixed.Vector2{X: sum.X.DivInt(n), Y: sum.Y.DivInt(n)})
	for _, row := range ecs.Join(&w.Units, &w.Positions) {
		if u := row.First; u.Slot == slot && u.Selected {
			p := row.Second.Add(shift)
			u.Goal = fixed.Vector2{X: p.X.Clamp(0, mapSize*fixed.One), Y: p.Y.Clamp(0, mapSize*fixed.One)}
			u.Target = ecs.Entity{}
		}
	}
}

func (w *World) hunt(slot uint8, target ecs.Entity) {
	if victim, ok := w.Units.Get(target); !ok || victim.Slot == slot {
		return
	}
	for _, u := range w.Units.Each() {
		if u.Slot == slot && u.Selected {
			u.Target = target
		}
	}
}
