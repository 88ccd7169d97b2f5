package store

import (
	"fmt"
	"hash/maphash"

	"github.com/lockstep/lockstep/internal/world/paged"
)

// Map is a list of entries with distinct keys, and a hash table that finds them.
// Only the list is state, so a key may change its layout between two builds.
type Map[K comparable, V any] struct {
	Entries List[Entry[K, V]]

	// slots has hash<<32 | row+1 for each entry, at the first free place from
	// its hash on. Its length is 0 or a power of two, and it is at most half full.
	slots paged.Derived[paged.Array[uint64]]

	// Deletions lets a loop notice that rows have moved under it.
	Deletions paged.Scratch[uint64]
}

// Entry is a row of a Map.
type Entry[K comparable, V any] struct {
	Key   K
	Value V
}

// keySeed is secret, so that neither a player nor a snapshot can choose keys that collide.
var keySeed = maphash.MakeSeed() //lockstep:ignore a hash only says where to look

func hashOf[K comparable](key K) uint32 {
	return uint32(maphash.Comparable(keySeed, key)) //lockstep:ignore a hash only says where to look
}

// find returns the slot and the row of key, or else a row of -1.
func (m *Map[K, V]) find(key K, hash uint32) (slot, row int) {
	slots, entries := m.slots.V.Rows(), m.Entries.Items.Rows()
	mask := len(slots) - 1
	for slot = int(hash) & mask; len(slots) > 0 && slots[slot] != 0; slot = (slot + 1) & mask {
		if row := int(uint32(slots[slot])) - 1; uint32(slots[slot]>>32) == hash && entries[row].Key == key {
			return slot, row
		}
	}
	return slot, -1
}

// Row returns the row of key, or -1.
func (m *Map[K, V]) Row(key K) int {
	_, row := m.find(key, hashOf(key))
	return row
}

// Put writes key's row, or adds one.
func (m *Map[K, V]) Put(key K, v V) {
	if row := m.index(key, m.Entries.Items.Len()); row >= 0 {
		m.Entries.Edit().Set(row, Entry[K, V]{key, v})
	} else {
		m.Entries.Edit().Append(Entry[K, V]{key, v})
	}
}

// index returns the row of key. If it has none, index returns -1 and gives it
// next, which is the number of rows that the table knows.
func (m *Map[K, V]) index(key K, next int) int {
	if 2*next >= m.slots.V.Len() {
		m.rebuild(max(2*m.slots.V.Len(), 8), next)
	}
	hash := hashOf(key)
	slot, row := m.find(key, hash)
	if row < 0 {
		m.slots.V.Set(slot, uint64(hash)<<32|uint64(next+1))
	}
	return row
}

func (m *Map[K, V]) rebuild(size, rows int) {
	m.slots.V.Truncate(0)
	m.slots.V.Resize(size)
	for row := range rows {
		m.index(m.Entries.Items.Rows()[row].Key, row)
	}
}

// Delete moves the last row into key's, and reports whether key had one.
func (m *Map[K, V]) Delete(key K) bool {
	slot, row := m.find(key, hashOf(key))
	if row < 0 {
		return false
	}
	m.Deletions.V++
	m.vacate(slot)
	entries := m.Entries.Edit()
	last := entries.Len() - 1
	if moved := entries.Rows()[last]; row < last {
		hash := hashOf(moved.Key)
		slot, _ := m.find(moved.Key, hash)
		m.slots.V.Set(slot, uint64(hash)<<32|uint64(row+1))
		entries.Set(row, moved)
	}
	entries.Truncate(last)
	return true
}

// vacate frees a slot, and moves back the later ones that a search would else not reach.
func (m *Map[K, V]) vacate(hole int) {
	slots := m.slots.V.Rows()
	mask := len(slots) - 1
	for i := (hole + 1) & mask; slots[i] != 0; i = (i + 1) & mask {
		if home := int(slots[i] >> 32); (i-home)&mask >= (i-hole)&mask {
			m.slots.V.Set(hole, slots[i])
			hole = i
		}
	}
	m.slots.V.Set(hole, 0)
}

// Clear removes every row.
func (m *Map[K, V]) Clear() {
	m.Deletions.V++
	m.Entries.Edit().Truncate(0)
	m.slots.V.Truncate(0)
}

// Restore checks that no key repeats, and rebuilds the table.
func (m *Map[K, V]) Restore(int) error {
	m.slots.V.Truncate(0)
	for row, e := range m.Entries.Items.Rows() {
		if other := m.index(e.Key, row); other >= 0 {
			return fmt.Errorf("entries %d and %d have the same key", other, row)
		}
	}
	return nil
}
