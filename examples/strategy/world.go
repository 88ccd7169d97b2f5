package main

import (
	"strconv"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav"
	"github.com/lockstep/lockstep/sim/spatial"
)

const (
	tickRate = 15
	players  = 8
	maxArmy  = 1250
	campSize = 28 * fixed.One // recruits appear in a square of this side
)

// World is the whole state of a match. Lengths are in cells of the ground.
type World struct {
	Entities  ecs.Entities
	Units     ecs.Column[Unit]
	Positions ecs.Column[fixed.Vector2] // of soldiers and towers
	Tasks     ecs.Lists[Task]           // what each soldier is to do, in turn
	Towers    ecs.Map[Tile, ecs.Entity] // what stands on a tile
	Ground    nav.Grid
	Crowd     nav.Crowd      // moves the soldiers
	Places    spatial.Index  // finds them; the layer is the slot
	Blows     ecs.List[Blow] // struck on this tick
	Armies    [players]Army
	ArmySize  int16
	Rand      sim.Rand
}

// Input is empty, because players act only through commands.
type Input struct{}

// Unit is a soldier or a tower. It fights its Target if it has one.
type Unit struct {
	Goal           fixed.Vector2 // where it has last set out for
	Target         ecs.Entity
	Health, Reload int16
	Kind, Slot     uint8
	Selected       bool
}

// Task is to hunt Prey or, without one, to fight a way through to Goal.
type Task struct {
	Goal nav.Cell
	Prey ecs.Entity
}

// Blow is damage on its way. All of a tick's blows land together, so that no
// unit gains by coming early in a column.
type Blow struct {
	Target ecs.Entity
	Damage int16
}

// Army is one slot's tally.
type Army struct {
	Name           ecs.Text
	Mustered       bool
	Losses, Orders int32
}

// begin takes the size of an army from the settings, which may be any bytes.
func (r *rules) begin(w *World, m sim.Match) {
	size, _ := strconv.ParseInt(string(m.Settings), 10, 16)
	w.ArmySize, w.Rand = int16(min(max(size, 1), maxArmy)), sim.NewRand(m.Seed)
	for slot := range w.Armies {
		w.Armies[slot].Name = ecs.NewText(m.Profile(slot).Claimed)
	}
	w.Ground.Reset(mapSize, mapSize)
	for _, rock := range r.rocks {
		w.block(rock, true)
	}
}

func (r *rules) step(w *World, t *sim.Tick[Input]) {
	for slot, p := range t.Players[:min(len(t.Players), players)] {
		army := &w.Armies[slot]
		if name := t.Profile(slot).Claimed; name != "" {
			army.Name = ecs.NewText(name)
		}
		if p.Change == sim.Left {
			w.disband(slot)
		} else if p.Present && !army.Mustered {
			army.Mustered = true
			for range w.ArmySize {
				r.recruit(w, uint8(slot))
			}
		}
	}
	for _, c := range t.Commands {
		if o, ok := parseOrder(c.Data); ok && c.Slot < players {
			r.obey(w, uint8(c.Slot), o)
		}
	}
	r.think(w, t.Number)
	w.walk()
	r.strike(w)
	r.landBlows(w)
}

func (r *rules) recruit(w *World, slot uint8) {
	place := r.camps[slot].centre().Add(fixed.Vector2{
		X: w.Rand.RealBetween(-campSize/2, campSize/2),
		Y: w.Rand.RealBetween(-campSize/2, campSize/2),
	})
	k := uint8(tower + 1 + w.Rand.IntN(len(r.kinds)-1))
	if err := w.Crowd.Add(r.spawn(w, k, slot, place), r.kinds[k].agent(place)); err != nil {
		panic(err) // the table was checked, and the camps lie well inside the map
	}
}

func (r *rules) spawn(w *World, kind, slot uint8, place fixed.Vector2) ecs.Entity {
	e := w.Entities.Spawn()
	w.Units.Put(e, Unit{Health: r.kinds[kind].Health, Kind: kind, Slot: slot})
	w.place(e, place, slot)
	return e
}

func (w *World) place(e ecs.Entity, at fixed.Vector2, slot uint8) {
	w.Positions.Put(e, at)
	w.Places.Points.Put(e, spatial.Point{Position: at, Layer: slot})
}

func (w *World) position(e ecs.Entity) fixed.Vector2 {
	at, _ := w.Positions.Get(e)
	return at
}

// walk moves the soldiers. It writes the places of only those who moved, so an
// army at rest costs the index and the checksum nothing.
func (w *World) walk() {
	w.Crowd.Step(&w.Ground, nil, tickRate)
	for row := range w.Places.Points.Len() {
		e, p := w.Places.Points.OwnerAt(row), w.Places.Points.ValueAt(row)
		if a, walks := w.Crowd.Agent(e); walks && a.Position != p.Position {
			w.place(e, a.Position, p.Layer)
		}
	}
}

// remove frees a tower's tile. Despawn does the rest: a unit's rows, tasks and agent.
func (w *World) remove(e ecs.Entity, u Unit) {
	if u.Kind == tower {
		tile := tileOf(nav.CellAt(w.position(e)))
		w.Towers.Delete(tile)
		w.block(tile, false)
	}
	sim.Despawn(w, e)
}

func (w *World) disband(slot int) {
	w.Armies[slot] = Army{}
	for e, u := range ecs.Query(&w.Units) {
		if int(u.Slot) == slot {
			w.remove(e, u)
		}
	}
}
