// Package hook lets a struct of the engine, such as a physics scene, take part
// in what happens to the world around it, without a method that a game could see.
// The struct starts with a blank field, which takes no space and is not state:
//
//	type Scene struct {
//		_      hook.On[Scene, sceneHooks]
//		bodies ecs.Column[body]
//	}
//
//	type sceneHooks struct{}
//
//	func (sceneHooks) Despawn(s *Scene, e ecs.Entity) { ... }
//	func (sceneHooks) Validate(s *Scene) error        { ... }
//
// The hooks run once for each such struct in a world, however it is nested or
// embedded. They follow the field and not a name or a method set, and a game
// cannot import this package, so no type of its own gets any by accident. The
// struct must hold a container, which also keeps it out of rows and inputs.
//
// Hooks that are also a [Sketcher] draw the struct in the debugger. Package form
// says how it reads in a dump and a diff.
package hook

import (
	"reflect"
	"unsafe"

	"github.com/lockstep/lockstep/internal/world/sketch"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Hooks is what a struct S does for its world. An implementation is an empty struct.
type Hooks[S any] interface {
	// Despawn is called by sim.Despawn for every entity, also one that s has never
	// seen, so it should find that out quickly. The entity is still alive and has
	// all its rows; afterwards it is removed from every column, those of s too.
	// Outer structs are told before inner ones. It must not despawn.
	Despawn(s *S, e ecs.Entity)

	// Validate is called when s was decoded from outside bytes. The containers of
	// the whole world are ready, the structs inside s are valid, and caches are
	// empty. It must refuse whatever would make a method of s panic, hang or take
	// unbounded memory, and accept all that those methods can produce. That
	// includes rows of dead entities, which Entities.Despawn leaves behind.
	// The caller puts the path of s before the error.
	Validate(s *S) error
}

// Sketcher is the hooks of a struct that has something to draw.
type Sketcher[S any] interface {
	// Sketch only reads s, which may stand between two systems.
	Sketch(s *S, to *sketch.Sketch)
}

// On is the type of the blank field by which S names its hooks. Put it first: Go
// pads a struct that ends in an empty field.
type On[S any, H Hooks[S]] struct{}

// Bound is the hooks of a struct whose type is known only by reflection.
type Bound struct {
	Despawn  func(s unsafe.Pointer, e ecs.Entity)
	Validate func(s unsafe.Pointer) error
	Sketch   func(s unsafe.Pointer, to *sketch.Sketch)
}

func (On[S, H]) bind() (reflect.Type, Bound) {
	var hooks H
	return reflect.TypeFor[S](), Bound{
		Despawn:  func(s unsafe.Pointer, e ecs.Entity) { hooks.Despawn((*S)(s), e) },
		Validate: func(s unsafe.Pointer) error { return hooks.Validate((*S)(s)) },
		Sketch: func(s unsafe.Pointer, to *sketch.Sketch) {
			if sketcher, ok := any(hooks).(Sketcher[S]); ok {
				sketcher.Sketch((*S)(s), to)
			}
		},
	}
}

type binder interface{ bind() (reflect.Type, Bound) }

// Of returns the hooks of the struct t, if it has any. A type that is defined as
// a struct with hooks has them too, since it converts to that struct.
func Of(t reflect.Type) (Bound, bool) {
	for f := range t.Fields() {
		if f.Name != "_" || !f.Type.Implements(reflect.TypeFor[binder]()) {
			continue
		}
		marker, _ := reflect.TypeAssert[binder](reflect.Zero(f.Type))
		owner, hooks := marker.bind()
		if !t.ConvertibleTo(owner) {
			panic("hook: " + t.String() + " has the hooks of " + owner.String())
		}
		return hooks, true
	}
	return Bound{}, false
}
