package main

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/nav"
	"github.com/lockstep/lockstep/sim/spatial"
)

// A general is a bot. Every two seconds it sends a half of its camp to the middle of
// the map and on to another camp, or after an enemy who has come near. Now and then
// it builds a tower where one of its soldiers stands in the middle.
type general struct {
	slot uint8
	rand sim.Rand
	next int64
}

func newGeneral(slot int) *general {
	return &general{slot: uint8(slot), rand: sim.NewRand(uint64(slot))}
}

var middle = nav.Cell{X: mapSize / 2, Y: mapSize / 2}

func (g *general) orders(r *rules, w *World, tick int64) []order {
	if tick < g.next || !w.Armies[g.slot].Mustered {
		return nil
	}
	g.next = tick + 2*tickRate
	camp := r.camps[g.slot].centre()
	low := camp.Sub(fixed.Vector2{X: campSize / 2, Y: g.rand.RealBetween(0, campSize/2)})
	high := low.Add(fixed.Vector2{X: campSize, Y: campSize / 2})
	orders := []order{{verb: selectUnits, from: nav.CellAt(low), to: nav.CellAt(high)}}

	// A frame's world answers queries too, and no checksum moves for it.
	if front, ok := w.Places.Nearest(middle.Center(), 2*sight, only(g.slot)); ok && g.rand.IntN(2) == 0 {
		orders = append(orders, order{verb: build, to: nav.CellAt(w.position(front))})
	}
	if enemy, ok := w.Places.Nearest(camp, 3*sight/2, spatial.Filter{Skip: 1 << g.slot}); ok {
		return append(orders, order{verb: attack, target: enemy})
	}
	other := nav.CellAt(r.camps[g.rand.IntN(players)].centre())
	return append(orders, order{verb: move, to: middle}, order{verb: move, to: other, queued: true})
}
