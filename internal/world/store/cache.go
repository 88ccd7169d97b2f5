package store

import "sync"

// Cache holds a value that is not state. Caches have one layout whatever T is.
type Cache[T any] struct {
	mu    sync.Mutex
	value *T // nil while the cache is empty
}

// Get calls update, if there is one, under the lock, and returns the value.
func (c *Cache[T]) Get(update func(*T)) *T {
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.value
	if v == nil {
		v = new(T)
	}
	if update != nil {
		c.value = nil // so that a panic leaves nothing half updated
		update(v)
	}
	c.value = v
	return v
}

// Swap replaces the value, and returns the old one. Nil is no value. It needs
// exclusive access.
func (c *Cache[T]) Swap(v *T) (old *T) {
	old, c.value = c.value, v
	return old
}
