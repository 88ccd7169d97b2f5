package state

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/lockstep/lockstep/internal/world/store"
	"github.com/lockstep/lockstep/sim/ecs"
)

// directory lists where a world keeps entities.
type directory struct {
	allocators []uintptr
	columns    []column
	lists      []column  // each frees its items before its column of spans loses the row
	parents    []uintptr // the columns of ecs.Parent
}

type column struct {
	offset uintptr
	remove func(column unsafe.Pointer, h store.Handle) bool
}

type remover interface {
	Remover() func(column unsafe.Pointer, h store.Handle) bool
}

func columnOf(v value) column {
	r, _ := reflect.TypeAssert[remover](reflect.Zero(reflect.PointerTo(v.typ)))
	return column{v.offset, r.Remover()}
}

func directoryOf(values []value) directory {
	var d directory
	for _, v := range values {
		switch engineName(v.typ) {
		case storePrefix + "Entities":
			d.allocators = append(d.allocators, v.offset)
		case storePrefix + "Lists":
			d.lists = append(d.lists, columnOf(v))
		case storePrefix + "Column":
			d.columns = append(d.columns, columnOf(v))
			if engineName(rowType(fieldType(v.typ, "Values"))) == "sim/ecs.Parent" {
				d.parents = append(d.parents, v.offset)
			}
		}
	}
	return d
}

// Entities returns the allocator of w, and panics unless it has exactly one.
func (p *Plan[W]) Entities(w *W) *store.Entities {
	if len(p.allocators) != 1 {
		panic(fmt.Sprintf("sim: %s has %d fields of type ecs.Entities, and despawning needs exactly one",
			reflect.TypeFor[W](), len(p.allocators)))
	}
	return (*store.Entities)(unsafe.Add(unsafe.Pointer(w), p.allocators[0]))
}

// Despawn tells the hooks of a live entity, and removes it from every column and
// from the allocator.
func (p *Plan[W]) Despawn(w *W, h store.Handle) bool {
	entities := p.Entities(w)
	if !entities.IsAlive(h) {
		return false
	}
	for i := range p.hooked {
		p.hooked[i].Despawn(unsafe.Add(unsafe.Pointer(w), p.hooked[i].offset), ecs.FromBits(uint64(h)))
	}
	for _, l := range p.lists {
		l.remove(unsafe.Add(unsafe.Pointer(w), l.offset), h)
	}
	for _, c := range p.columns {
		c.remove(unsafe.Add(unsafe.Pointer(w), c.offset), h)
	}
	return entities.Despawn(h)
}

// ParentColumns returns the number of columns of ecs.Parent in W.
func (p *Plan[W]) ParentColumns() int { return len(p.parents) }

// Parents returns the rows of one such column.
func (p *Plan[W]) Parents(w *W, i int) (children, parents []store.Handle) {
	// An ecs.Parent is a Handle and nothing else.
	c := (*store.Column[store.Handle])(unsafe.Add(unsafe.Pointer(w), p.parents[i]))
	return c.Owners.Rows(), c.Values.Rows()
}

// untyped returns the column for methods that touch no row: columns have one
// layout whatever their rows are.
func (c column) untyped(world unsafe.Pointer) *store.Column[struct{}] {
	return (*store.Column[struct{}])(unsafe.Add(world, c.offset))
}

// sealed tells the columns of a world that their pages were sealed.
func (d *directory) sealed(world unsafe.Pointer) {
	for _, c := range d.columns {
		c.untyped(world).Sealed()
	}
}

// EndLoops forgets the loops over w that were left by a panic which the game
// recovered. A rollback forgets them too, so they must not outlast their tick.
func (p *Plan[W]) EndLoops(w *W) {
	for _, c := range p.columns {
		c.untyped(unsafe.Pointer(w)).EndLoops()
	}
}
