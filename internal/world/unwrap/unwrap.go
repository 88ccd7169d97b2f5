// Package unwrap gives the engine's packages the storage behind the public
// containers, which package ecs does not export.
package unwrap

import (
	"unsafe"

	"github.com/lockstep/lockstep/internal/world/store"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Column returns the storage of c, which is its only field.
func Column[T any](c *ecs.Column[T]) *store.Column[T] {
	return (*store.Column[T])(unsafe.Pointer(c))
}

// Events returns the storage of q, which is its only field.
func Events[T any](q *ecs.Events[T]) *store.Events[T] {
	return (*store.Events[T])(unsafe.Pointer(q))
}

// List returns the storage of l, which is its only field.
func List[T any](l *ecs.List[T]) *store.List[T] {
	return (*store.List[T])(unsafe.Pointer(l))
}
