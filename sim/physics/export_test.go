package physics

import (
	"reflect"
	"slices"

	"github.com/lockstep/lockstep/internal/world/paged"
	"github.com/lockstep/lockstep/internal/world/unwrap"
)

// DirtyPages returns the number of pages of the scene's large arrays that run writes.
func DirtyPages(s *Scene, run func()) (dirty int) {
	ids := func() []uint64 {
		return slices.Concat(unwrap.Column(&s.bodies).Values.Seal(), unwrap.Column(&s.motions).Values.Seal(),
			unwrap.Column(&s.motions).Stamps.Seal(), unwrap.List(&s.shapes).Items.Seal(), unwrap.List(&s.tiles).Items.Seal(),
			unwrap.List(&s.resting).Items.Seal(), unwrap.List(&s.contacts).Items.Seal())
	}
	before := ids()
	run()
	for _, id := range ids() {
		if !slices.Contains(before, id) {
			dirty++
		}
	}
	return dirty
}

// WrittenBytes returns the size of the rows that a step writes when all bodies are awake.
func WrittenBytes(s *Scene) int {
	return s.motions.Len()*paged.CanonicalSize(reflect.TypeFor[motion]()) + s.contacts.Len()*paged.CanonicalSize(reflect.TypeFor[contactRow]())
}
