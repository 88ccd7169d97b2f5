package main

import (
	"encoding/binary"

	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav"
)

// An order is the content of a command.
type order struct {
	verb     verb
	queued   bool       // move, attack: after the earlier tasks, not in place of them
	from, to nav.Cell   // select: the corners of a box; move, build: to is the place
	target   ecs.Entity // attack
}

type verb uint8

const (
	selectUnits verb = iota // the sender's soldiers in a box, and no others
	move                    // the selection, as one group
	attack                  // one enemy unit with the selection
	build                   // a tower
)

const (
	orderSize = 18
	maxTasks  = 8 // of one soldier, so that no player can grow the world without end
)

func (o order) encode() []byte {
	b := []byte{byte(o.verb), 0}
	if o.queued {
		b[1] = 1
	}
	for _, n := range [...]int32{o.from.X, o.from.Y, o.to.X, o.to.Y} {
		b = binary.LittleEndian.AppendUint16(b, uint16(n))
	}
	return binary.LittleEndian.AppendUint64(b, o.target.Bits())
}

// parseOrder trusts nothing: a command is whatever its sender chose, and a
// panic here would end the match for everyone.
func parseOrder(b []byte) (o order, ok bool) {
	if len(b) != orderSize || verb(b[0]) > build {
		return order{}, false
	}
	onMap := func(at int) int32 { return min(int32(binary.LittleEndian.Uint16(b[at:])), mapSize-1) }
	return order{
		verb:   verb(b[0]),
		queued: b[1] != 0,
		from:   nav.Cell{X: onMap(2), Y: onMap(4)},
		to:     nav.Cell{X: onMap(6), Y: onMap(8)},
		target: ecs.FromBits(binary.LittleEndian.Uint64(b[10:])),
	}, true
}

func (r *rules) obey(w *World, slot uint8, o order) {
	w.Armies[slot].Orders++
	switch o.verb {
	case selectUnits:
		w.selectBox(slot, o.from, o.to)
	case move:
		w.assign(slot, Task{Goal: o.to}, o.queued)
	case attack:
		if prey, ok := w.Units.Get(o.target); ok && prey.Slot != slot {
			w.assign(slot, Task{Prey: o.target}, o.queued)
		}
	case build:
		r.build(w, slot, o.to)
	}
}

func (w *World) selectBox(slot uint8, low, high nav.Cell) {
	for _, u := range w.Units.Each() {
		u.Selected = u.Selected && u.Slot != slot
	}
	var room [maxArmy + maxTowers]ecs.Entity
	for _, e := range w.Places.AppendInBox(room[:0], low.Center(), high.Center(), only(slot)) {
		u, _ := w.Units.Get(e)
		u.Selected = u.Kind != tower
		w.Units.Put(e, u)
	}
}

// assign gives the selection one task. Soldiers with one goal share a flow field.
func (w *World) assign(slot uint8, task Task, queued bool) {
	for e, u := range ecs.Query(&w.Units) {
		if u.Slot != slot || !u.Selected {
			continue
		}
		if !queued {
			w.Tasks.Truncate(e, 0)
		}
		if w.Tasks.Len(e) < maxTasks {
			w.Tasks.Append(e, task)
		}
	}
}
