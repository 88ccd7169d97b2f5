// Package spare keeps scratch values for reuse. Unlike a sync.Pool it never
// drops one, so a tick does not allocate after a garbage collection either.
package spare

import "sync"

// List holds as many values as were ever in use at once. The zero value is
// ready, and it is safe for concurrent use.
type List[T any] struct {
	mu   sync.Mutex
	idle []*T
}

// Get returns a value that was put back, or a zero one.
func (l *List[T]) Get() *T {
	l.mu.Lock()
	defer l.mu.Unlock()
	last := len(l.idle) - 1
	if last < 0 {
		return new(T)
	}
	v := l.idle[last]
	l.idle = l.idle[:last]
	return v
}

// Put gives a value back.
func (l *List[T]) Put(v *T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.idle = append(l.idle, v)
}
