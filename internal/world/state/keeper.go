package state

import (
	"unsafe"

	"github.com/lockstep/lockstep/internal/world/paged"
)

// Keeper makes a series of snapshots that share the arrays in which they are equal.
// It shares whole arrays and not pages, so that each snapshot is a world that the
// game can read as it is, with no second copy to put it together.
type Keeper[W any] struct {
	plan  *Plan[W]
	pools []paged.Pool // by part, the derived ones last
}

// NewKeeper returns a keeper that holds no storage yet.
func (p *Plan[W]) NewKeeper() *Keeper[W] {
	return &Keeper[W]{p, make([]paged.Pool, len(p.parts)+len(p.derived))}
}

// Keep is [Plan.Copy] into a world that nothing else ever writes to. like is another
// such world, which should be a recent one, or nil.
func (k *Keeper[W]) Keep(dst, src, like *W) {
	k.plan.copy(unsafe.Pointer(dst), unsafe.Pointer(src), unsafe.Pointer(like), k.pools)
	k.plan.sealed(unsafe.Pointer(src))
}
