package main

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
)

// A general is a bot. Once a second it selects a part of its camp and sends it
// to the middle of the map, or after some enemy unit.
type general struct {
	slot uint8
	rand sim.Rand
	next int64
}

func (g *general) orders(w *World, tick int64) []order {
	if w == nil || tick < g.next || !w.Armies[g.slot].Mustered {
		return nil
	}
	g.next = tick + tickRate
	centre := camp(g.slot)
	corner := func(x, y fixed.Real) point {
		return point{uint16((centre.X + x).Int()), uint16((centre.Y + y).Int())}
	}
	x, y := g.rand.RealBetween(-campSize/2, 0), g.rand.RealBetween(-campSize/2, 0)
	box := order{verb: selectUnits, from: corner(x, y), to: corner(x+campSize/2, y+campSize/2)}

	row := g.rand.IntN(w.Units.Len())
	if w.Units.ValueAt(row).Slot != g.slot && g.rand.Chance(fixed.Half) {
		return []order{box, {verb: attack, target: w.Units.OwnerAt(row)}}
	}
	return []order{box, {verb: move, to: point{mapSize / 2, mapSize / 2}}}
}
