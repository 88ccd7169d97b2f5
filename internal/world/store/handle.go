// Package store is the storage behind the containers of package ecs.
//
// The exported fields of its types are the state of a world: their order and
// kinds are part of every checksum and snapshot. Each type has a Restore
// method, which checks a freshly decoded value and rebuilds what is derived
// from it.
package store

import "fmt"

// MaxEntities is one more than the highest entity index.
const MaxEntities = 1 << 22

// Handle is generation<<32 | index+1. Zero is no entity.
type Handle uint64

const generationBits Handle = 0xffffffff << 32

// Index returns the handle's index, or 2^32-1 for no entity.
func (h Handle) Index() uint32 { return uint32(h) - 1 }

// Generation returns the number of earlier entities that had the same index.
func (h Handle) Generation() uint32 { return uint32(h >> 32) }

// String returns "entity index:generation" or "no entity".
func (h Handle) String() string {
	if h == 0 {
		return "no entity"
	}
	return fmt.Sprintf("entity %d:%d", h.Index(), h.Generation())
}

// noCopy makes go vet report a container that is copied by assignment.
type noCopy struct{}

func (*noCopy) Lock()   {}
func (*noCopy) Unlock() {}
