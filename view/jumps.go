package view

import (
	"github.com/lockstep/lockstep/internal/base/spare"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

// jumps answers as a space's Teleported does, but remembers what it learns of
// each ancestor, so that asking for every entity takes linear time.
type jumps struct {
	locals  members
	parents *ecs.Column[ecs.Parent]
	motions []motion // by entity index; empty if nothing has jumped
}

// members is a column of any type.
type members interface{ Has(ecs.Entity) bool }

type motion uint8

const (
	unknown motion = iota
	continuous
	jumped
)

// spareJumps lets a frame draw without allocating, and without writing to a world.
var spareJumps spare.List[jumps]

// findJumps marks the entities whose own count of teleports has changed.
func findJumps(locals members, parents *ecs.Column[ecs.Parent], now, before *ecs.Column[transform.Teleports]) *jumps {
	j := spareJumps.Get()
	j.locals, j.parents = locals, parents
	for row := range now.Len() {
		e := now.OwnerAt(row)
		if old, _ := before.Get(e); old != now.ValueAt(row) && locals.Has(e) {
			*j.of(e) = jumped
		}
	}
	return j
}

func (j *jumps) release() {
	*j = jumps{motions: j.motions[:0]}
	spareJumps.Put(j)
}

// of is only for an entity in locals, since no other there has its index.
func (j *jumps) of(e ecs.Entity) *motion {
	for len(j.motions) <= int(e.Index()) {
		j.motions = append(j.motions, unknown)
	}
	return &j.motions[e.Index()]
}

func (j *jumps) parent(e ecs.Entity) ecs.Entity {
	p, _ := j.parents.Get(e)
	return p.Entity
}

func (j *jumps) teleported(e ecs.Entity) bool {
	if len(j.motions) == 0 {
		return false
	}
	// Marking on the way up also ends the climb in a cycle of parents.
	top := e
	for ; j.locals.Has(top) && *j.of(top) == unknown; top = j.parent(top) {
		*j.of(top) = continuous
	}
	if !j.locals.Has(top) || *j.of(top) == continuous {
		return false
	}
	for ; e != top; e = j.parent(e) {
		*j.of(e) = jumped
	}
	return true
}
