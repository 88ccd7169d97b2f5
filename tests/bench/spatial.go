package main

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/spatial"
)

func init() {
	for _, f := range battlefields {
		Register(Case{
			Name: "spatial/nearest-enemy-" + f.name, Against: "a uniform grid, rebuilt and searched over the range",
			Target: 0.25, Unit: "unit", Size: 5000,
			Subject:  func(n int) Work { return f.deploy(n).work((*armies).searchIndex) },
			Baseline: func(n int) Work { return f.deploy(n).work((*armies).searchGrid) },
		})
	}
}

// A battlefield is a square with two armies. Each stands evenly on the share depth
// of it, from its own side.
type battlefield struct {
	name        string
	side, depth fixed.Real
	cell        fixed.Real // of the grid: the fastest of the sight and its half, third and quarter
}

var battlefields = []battlefield{
	{"front", 100 * fixed.One, fixed.Half, sight / 3},
	{"melee", 100 * fixed.One, fixed.One, sight},
	{"clump", 10 * fixed.One, fixed.One, sight},
	{"one-spot", 1, fixed.One, sight},
	{"plain", 1000 * fixed.One, fixed.One, sight},
}

const (
	sight = 12 * fixed.One
	// turnEvery is the number of ticks after which all units walk back, so that the
	// scene stays what its name says.
	turnEvery = 16
)

type armies struct {
	index      spatial.Index
	velocities []fixed.Vector2
	targets    []ecs.Entity
	ticks      int

	cell    fixed.Real
	cells   int
	starts  []int32
	members []gridMember
}

func (f battlefield) deploy(n int) *armies {
	a := &armies{targets: make([]ecs.Entity, n), members: make([]gridMember, n), cell: f.cell, cells: int(f.side/f.cell) + 1}
	a.starts = make([]int32, a.cells*a.cells+2)
	var entities ecs.Entities
	r, speed := NewRand(), min(f.side/500, fixed.One/5)
	for i := range n {
		p := spatial.Point{Layer: uint8(i % 2)}
		p.Position = fixed.Vector2{X: RandomReal(r, 0, f.side.Mul(f.depth)), Y: RandomReal(r, 0, f.side)}
		if p.Layer == 1 {
			p.Position.X = f.side - p.Position.X
		}
		a.index.Points.Put(entities.Spawn(), p)
		a.velocities = append(a.velocities, fixed.Angle(r.Uint32()).Direction().Scale(speed))
	}
	return a
}

func (a *armies) work(search func(*armies)) Work {
	return Work{Items: len(a.targets), Before: a.move, Run: func() { search(a) }}
}

func (a *armies) move() {
	way := fixed.FromInt(1 - a.ticks/turnEvery%2*2)
	for e, p := range a.index.Points.Each() {
		p.Position = p.Position.Add(a.velocities[e.Index()].Scale(way))
	}
	a.ticks++
}

func (a *armies) searchIndex() {
	for row := range a.targets {
		p := a.index.Points.ValueAt(row)
		a.targets[row], _ = a.index.Nearest(p.Position, sight, spatial.Filter{Skip: 1 << p.Layer})
	}
}

type gridMember struct {
	spatial.Point
	entity ecs.Entity
}

func (a *armies) cellOf(v fixed.Real) int { return min(max(int(v/a.cell), 0), a.cells-1) }

// searchGrid sorts the units into cells by counting, and scans each row of cells in
// sight as one run. It compares distances in 64 bits, rounded to 1/65,536.
func (a *armies) searchGrid() {
	points := &a.index.Points
	cellAt := func(row int) int {
		p := points.ValueAt(row).Position
		return a.cellOf(p.Y)*a.cells + a.cellOf(p.X)
	}
	clear(a.starts)
	for row := range a.targets {
		a.starts[cellAt(row)+2]++
	}
	for i := range a.starts[1:] {
		a.starts[i+1] += a.starts[i]
	}
	for row := range a.targets {
		next := &a.starts[cellAt(row)+1]
		a.members[*next] = gridMember{points.ValueAt(row), points.OwnerAt(row)}
		*next++
	}
	for row := range a.targets {
		me := points.ValueAt(row)
		p, best, target := me.Position, (sight>>16)*(sight>>16)+1, ecs.Entity{}
		left, right := a.cellOf(p.X-sight), a.cellOf(p.X+sight)
		for y, last := a.cellOf(p.Y-sight), a.cellOf(p.Y+sight); y <= last; y++ {
			run := a.members[a.starts[y*a.cells+left]:a.starts[y*a.cells+right+1]]
			for i := range run {
				other := &run[i]
				if other.Layer == me.Layer {
					continue
				}
				dx, dy := (other.Position.X-p.X)>>16, (other.Position.Y-p.Y)>>16
				if d := dx*dx + dy*dy; d < best {
					best, target = d, other.entity
				}
			}
		}
		a.targets[row] = target
	}
}
