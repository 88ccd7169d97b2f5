package main

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

const (
	cellSize  = 16
	cells     = mapSize / cellSize
	lookEvery = 4 // ticks between an idle unit's looks around
)

// A cell of the map remembers two of its units, of different armies if it can.
// Whoever has an enemy in the cell therefore finds one among the two.
type cell [2]struct {
	unit ecs.Entity
	slot uint8
}

func cellOf(p fixed.Vector2) (x, y int64) {
	return min(p.X.Int()/cellSize, cells-1), min(p.Y.Int()/cellSize, cells-1)
}

// findTargets sets idle units on an enemy in their own or a neighbouring cell.
// The grid is rebuilt each time, so it need not be part of the world.
func (w *World) findTargets(tick int64) {
	if tick%lookEvery != 0 {
		return
	}
	var grid [cells][cells]cell
	for e, row := range ecs.Pairs(&w.Units, &w.Positions) {
		x, y := cellOf(row.Second)
		c, i := &grid[y][x], 0
		if !c[0].unit.IsZero() && c[0].slot != row.First.Slot {
			i = 1
		}
		c[i].unit, c[i].slot = e, row.First.Slot
	}
	for _, row := range ecs.Join(&w.Units, &w.Positions) {
		if u := row.First; u.Target.IsZero() {
			u.Target = enemyNear(&grid, row.Second, u.Slot)
		}
	}
}

func enemyNear(grid *[cells][cells]cell, p fixed.Vector2, slot uint8) ecs.Entity {
	cx, cy := cellOf(p)
	for y := max(cy-1, 0); y <= min(cy+1, cells-1); y++ {
		for x := max(cx-1, 0); x <= min(cx+1, cells-1); x++ {
			for _, seen := range &grid[y][x] {
				if !seen.unit.IsZero() && seen.slot != slot {
					return seen.unit
				}
			}
		}
	}
	return ecs.Entity{}
}

// advance lets each unit strike its target, or take a step.
func (r *rules) advance(w *World) {
	w.Blows.Truncate(0)
	for e, u := range w.Units.Each() {
		k := &r.kinds[u.Kind]
		u.Reload = max(u.Reload-1, 0)
		here, _ := w.Positions.Get(e)
		goal, fighting := w.Positions.Get(u.Target)
		if !fighting {
			goal, u.Target = u.Goal, ecs.Entity{}
		}
		switch {
		case fighting && here.WithinDistance(goal, k.Range):
			if u.Reload == 0 {
				u.Reload = k.Reload
				w.Blows.Append(Blow{u.Target, k.Damage})
			}
		case here == goal:
		case here.WithinDistance(goal, k.Speed):
			w.Positions.Put(e, goal)
		default:
			w.Positions.Put(e, here.Add(goal.Sub(here).Normalized().Scale(k.Speed)))
		}
	}
}

// landBlows replaces each unit that falls with a recruit in its camp.
func (r *rules) landBlows(w *World) {
	for _, blow := range w.Blows.All() {
		u, alive := w.Units.Get(blow.Target)
		if !alive {
			continue
		}
		u.Health -= blow.Damage
		if u.Health > 0 {
			w.Units.Put(blow.Target, u)
			continue
		}
		sim.Despawn(w, blow.Target)
		w.Armies[u.Slot].Losses++
		r.recruit(w, u.Slot)
	}
}
