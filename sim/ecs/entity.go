// Package ecs holds the containers that a world is made of: entities, columns
// of components, lists, maps and events, with queries over them. A [Cache] keeps
// what a game derives from them.
//
// There is no World type. A game declares a struct of these containers, and a
// system is a function that takes the ones it needs. The zero value of every
// container is empty and ready. Elements must be plain data, and a container
// must not be copied by assignment: package sim checks, copies and hashes
// worlds. Positions are left to package transform.
//
// Every order is defined by the calls that were made, and is the same on every
// machine. Any number of goroutines may read a container while none writes it.
package ecs

import (
	"fmt"
	"iter"

	"github.com/lockstep/lockstep/internal/world/store"
)

// MaxEntities is the number of entity indexes in a world: 4,194,304.
const MaxEntities = store.MaxEntities

// Entity is a handle: an index, and a generation that tells apart the entities
// that have had that index. It is plain data and compares with ==. The zero
// value is no entity.
type Entity struct{ h store.Handle }

// FromBits is the inverse of [Entity.Bits]. Look-ups accept any bits, but check
// an entity from a command with [Entities.IsAlive] before a [Column.Put].
func FromBits(bits uint64) Entity { return Entity{store.Handle(bits)} }

// Bits returns generation<<32 | index+1, or 0 for no entity.
func (e Entity) Bits() uint64 { return uint64(e.h) }

// Index returns the entity's index. For no entity it is 2^32-1.
func (e Entity) Index() uint32 { return e.h.Index() }

// Generation returns the number of earlier entities that had the same index.
func (e Entity) Generation() uint32 { return e.h.Generation() }

// IsZero reports whether e is no entity.
func (e Entity) IsZero() bool { return e.h == 0 }

// String returns "entity index:generation" or "no entity".
func (e Entity) String() string { return e.h.String() }

// MarshalText returns the text of [Entity.String], so that an entity keeps its
// value in JSON.
func (e Entity) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText is the inverse of [Entity.MarshalText].
func (e *Entity) UnmarshalText(text []byte) error {
	var read Entity
	var index, generation uint32
	if _, err := fmt.Sscanf(string(text), "entity %d:%d", &index, &generation); err == nil {
		read = FromBits(uint64(generation)<<32 | uint64(index+1))
	}
	if read.String() != string(text) {
		return fmt.Errorf(`%.40q is not an entity; write "entity 17:2" or "no entity"`, text)
	}
	*e = read
	return nil
}

// Entities hands out entities and knows which are alive. It touches no column:
// sim.Despawn also removes an entity's components.
type Entities struct{ s store.Entities }

// Spawn returns a new entity. It takes the index that was freed last, with the
// next generation, or else the lowest index never used, with generation 0. It
// panics if all [MaxEntities] indexes are taken.
func (es *Entities) Spawn() Entity { return Entity{es.s.Spawn()} }

// Despawn frees e's index. If e is not alive, it returns false and changes
// nothing. Generations never wrap: after generation 2^32-1 an index is retired.
func (es *Entities) Despawn(e Entity) bool { return es.s.Despawn(e.h) }

// IsAlive reports whether e was spawned and has not been despawned.
func (es *Entities) IsAlive(e Entity) bool { return es.s.IsAlive(e.h) }

// Len returns the number of live entities.
func (es *Entities) Len() int { return es.s.Len() }

// All ranges over the indexes in use when it starts, in rising order, and
// yields the entity that is alive at each when its turn comes.
func (es *Entities) All() iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		for i := range es.s.Handles.Len() {
			if h := es.s.Handles.Rows()[i]; uint32(h) != 0 && !yield(Entity{h}) {
				return
			}
		}
	}
}
