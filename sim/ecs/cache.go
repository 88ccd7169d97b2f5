package ecs

import (
	"github.com/lockstep/lockstep/internal/base/spare"
	"github.com/lockstep/lockstep/internal/world/store"
)

// Cache is a field of a world that is not state, for data that follows from the
// state, such as a spatial index. It is not copied, hashed, encoded or in the
// fingerprint. T may be any type, and the zero Cache is empty and ready.
//
// A cache must never change a result. Between two ticks the engine may empty it,
// roll its world back and leave it as it is, or move its value to another
// snapshot. So the value holds no pointer into the world, and learns what has
// changed from a [Mirror] or a [Watch] inside it. The order in which it was
// filled differs from peer to peer: sort what a query returns, or break its ties
// by entity. simtest.Sync names a cache that changes a result.
type Cache[T any] struct{ s store.Cache[T] }

// Get calls update with the cache's value, which is a zero T if the cache is
// empty, and returns that value. Update, which may be nil, brings the value up to
// date. Mirrors and watches take constant time when nothing has changed, so every
// query can start with Get.
//
// Get counts as a read of the world: parallel systems may call it, and so may
// code that draws a frame. Updates run one at a time, but beside readers that Get
// has returned to, so one that finds no change must not write what they read.
// Update must not call Get on the same cache. If it panics, the cache is emptied.
//
// Do not keep the pointer beyond the tick or the frame, nor a slice of the value
// beyond the next update: what it holds then depends on the cache's past.
func (c *Cache[T]) Get(update func(*T)) *T { return c.s.Get(update) }

// Pool lends working memory, such as the open list of a search, to queries that
// may run in parallel. Keep it in the value of a [Cache]. Unlike a sync.Pool it
// never drops a value, so queries stop allocating for good. The zero value is
// ready, and it is safe for concurrent use.
type Pool[T any] struct{ idle spare.List[T] }

// Get returns a value that was put back, as its last user left it, or a zero one.
func (p *Pool[T]) Get() *T { return p.idle.Get() }

// Put gives back a value that [Pool.Get] returned.
func (p *Pool[T]) Put(v *T) { p.idle.Put(v) }
