package main

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

const (
	tickRate = 15
	players  = 8
	armySize = 1250
	mapSize  = 512
	campSize = 60 * fixed.One // an army stands in a square of this side
)

// World is the whole state of a match.
type World struct {
	Entities  ecs.Entities
	Units     ecs.Column[Unit]
	Positions ecs.Column[fixed.Vector2]
	Blows     ecs.List[Blow] // struck on this tick
	Armies    [players]Army
	Rand      sim.Rand
}

// Input is empty, because players act only through commands.
type Input struct{}

// Unit is a soldier. It fights its Target if it has one, and otherwise walks
// to its Goal.
type Unit struct {
	Goal           fixed.Vector2
	Target         ecs.Entity
	Health, Reload int16
	Kind, Slot     uint8
	Selected       bool
}

// Blow is damage on its way. All of a tick's blows land together, so that no
// unit gains by coming early in a column.
type Blow struct {
	Target ecs.Entity
	Damage int16
}

// Army is one slot's tally.
type Army struct {
	Mustered       bool
	Losses, Orders int32
}

func (r *rules) step(w *World, t *sim.Tick[Input]) {
	for slot, p := range t.Players[:min(len(t.Players), players)] {
		if p.Change == sim.Left {
			w.disband(slot)
		} else if p.Present && !w.Armies[slot].Mustered {
			w.Armies[slot].Mustered = true
			for range armySize {
				r.recruit(w, uint8(slot))
			}
		}
	}
	for _, c := range t.Commands {
		if o, ok := parseOrder(c.Data); ok && c.Slot < players {
			w.obey(uint8(c.Slot), o)
		}
	}
	w.findTargets(t.Number)
	r.advance(w)
	r.landBlows(w)
}

// camp returns the centre of a slot's camp. The camps stand in a ring.
func camp(slot uint8) fixed.Vector2 {
	const middle, radius = mapSize / 2 * fixed.One, mapSize / 4 * fixed.One
	direction := fixed.Degrees(fixed.FromInt(360 / players * int64(slot)))
	return fixed.Vector2{X: radius}.Rotate(direction).Add(fixed.Vector2{X: middle, Y: middle})
}

func (r *rules) recruit(w *World, slot uint8) {
	place := camp(slot).Add(fixed.Vector2{
		X: w.Rand.RealBetween(-campSize/2, campSize/2),
		Y: w.Rand.RealBetween(-campSize/2, campSize/2),
	})
	k := uint8(w.Rand.IntN(len(r.kinds)))
	e := w.Entities.Spawn()
	w.Units.Put(e, Unit{Goal: place, Health: r.kinds[k].Health, Kind: k, Slot: slot})
	w.Positions.Put(e, place)
}

func (w *World) disband(slot int) {
	w.Armies[slot] = Army{}
	for e, u := range ecs.Query(&w.Units) {
		if int(u.Slot) == slot {
			sim.Despawn(w, e)
		}
	}
}
