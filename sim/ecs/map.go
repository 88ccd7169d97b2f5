package ecs

import (
	"iter"

	"github.com/lockstep/lockstep/internal/world/store"
)

// Map takes the place of a Go map inside a world. Keys and values are plain data.
// Entries are in the order they were added, except as [Map.Delete] says.
//
// sim.Despawn leaves a map alone, whatever its keys are. For a value that belongs
// to an entity, use a [Column].
type Map[K comparable, V any] struct{ s store.Map[K, V] }

// Len returns the number of entries.
func (m *Map[K, V]) Len() int { return m.s.Entries.Items.Len() }

// Get returns key's value, or the zero value and false.
func (m *Map[K, V]) Get(key K) (v V, ok bool) {
	row := m.s.Row(key)
	if row < 0 {
		return v, false
	}
	return m.s.Entries.Items.Rows()[row].Value, true
}

// Has reports whether key has an entry.
func (m *Map[K, V]) Has(key K) bool { return m.s.Row(key) >= 0 }

// Put sets key's value. A new key comes last.
func (m *Map[K, V]) Put(key K, v V) { m.s.Put(key, v) }

// Delete removes key's entry, and reports whether it had one. The last entry moves
// into the hole.
func (m *Map[K, V]) Delete(key K) bool { return m.s.Delete(key) }

// DeleteFunc asks del once about each entry, and deletes those for which it returns
// true. It goes from the last entry to the first. Del must not change m.
func (m *Map[K, V]) DeleteFunc(del func(K, V) bool) {
	for i := m.Len() - 1; i >= 0; i-- {
		if key, v := m.At(i); del(key, v) {
			m.Delete(key)
		}
	}
}

// Clear removes all entries.
func (m *Map[K, V]) Clear() { m.s.Clear() }

// At returns entry i, from 0 to Len()-1.
func (m *Map[K, V]) At(i int) (K, V) {
	entry := &m.s.Entries.Items.Rows()[i]
	return entry.Key, entry.Value
}

// All ranges over the entries in order. It reads each when its turn comes, and
// leaves out the keys that the body adds. A deletion would make it skip an entry, so
// it panics if the loop goes on after one: use [Map.DeleteFunc].
func (m *Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		deletions := m.s.Deletions.V
		for i := range m.Len() {
			if i >= m.Len() || !yield(m.At(i)) {
				return
			}
			if m.s.Deletions.V > deletions {
				panic("ecs: an entry was deleted while All ranges over its Map; use DeleteFunc")
			}
		}
	}
}
