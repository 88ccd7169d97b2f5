package broad

import (
	"math/bits"
	"slices"
)

// Sorter is a stable radix sort that keeps its memory. The zero value is empty.
type Sorter struct {
	items, spare []Item
	all          uint64
}

// Item is what a [Sorter] sorts, by Key.
type Item struct {
	Key   uint64
	Value int32
}

// Reset drops the items.
func (s *Sorter) Reset() { s.items, s.all = s.items[:0], 0 }

// Add adds an item.
func (s *Sorter) Add(key uint64, value int32) {
	s.items = append(s.items, Item{key, value})
	s.all |= key
}

// Sort returns the items in order. They are valid until the next Reset.
func (s *Sorter) Sort() []Item {
	items := s.items
	if len(items) <= 32 {
		for i, item := range items {
			for ; i > 0 && items[i-1].Key > item.Key; i-- {
				items[i] = items[i-1]
			}
			items[i] = item
		}
		return items
	}
	const widest = 11
	width := min(bits.Len(uint(len(items))), widest)
	keyBits := max(bits.Len64(s.all), 1)
	passes := (keyBits + width - 1) / width
	width = (keyBits + passes - 1) / passes
	mask := uint64(1)<<width - 1

	var counts [1 << widest]int32
	spare := slices.Grow(s.spare[:0], len(items))[:len(items)]
	for pass := range passes {
		shift := uint(pass*width) & 63
		clear(counts[:mask+1])
		for i := range items {
			counts[items[i].Key>>shift&mask&(1<<widest-1)]++
		}
		sum := int32(0)
		for i, n := range counts[:mask+1] {
			counts[i], sum = sum, sum+n
		}
		for _, item := range items {
			next := &counts[item.Key>>shift&mask&(1<<widest-1)]
			spare[*next] = item
			*next++
		}
		items, spare = spare, items
	}
	s.items, s.spare = items, spare
	return items
}
