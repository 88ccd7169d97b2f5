package store

import (
	"fmt"

	"github.com/lockstep/lockstep/internal/world/paged"
)

// Entities hands out handles.
type Entities struct {
	_ noCopy
	// Handles has, for each index, the live handle, or the next generation<<32
	// while the index is free, or 0 once it has run out of generations.
	Handles paged.Array[Handle]
	// Free is the stack of indexes to reuse.
	Free paged.Array[uint32]

	retired paged.Derived[uint32]
}

// Len returns the number of live entities.
func (es *Entities) Len() int { return es.Handles.Len() - es.Free.Len() - int(es.retired.V) }

// IsAlive reports whether h was spawned and not despawned since.
func (es *Entities) IsAlive(h Handle) bool {
	handles, i := es.Handles.Rows(), uint(h.Index())
	return i < uint(len(handles)) && handles[i] == h
}

// Spawn returns a new handle.
func (es *Entities) Spawn() Handle {
	if es.Free.Len() == 0 {
		return es.spawnFresh()
	}
	i := es.Free.Pop()
	es.Free.Touch(es.Free.Len())
	h := es.Handles.Rows()[i] | Handle(i+1)
	es.Handles.Rows()[i] = h
	es.Handles.TouchPage(int(i >> paged.WordShift))
	return h
}

func (es *Entities) spawnFresh() Handle {
	if es.Handles.Len() >= MaxEntities {
		panic(fmt.Sprintf("ecs: all %d entity indexes are in use", MaxEntities))
	}
	h := Handle(es.Handles.Len() + 1)
	es.Handles.Append(h)
	return h
}

// Despawn frees h's index and reports whether h was alive.
func (es *Entities) Despawn(h Handle) bool {
	if !es.IsAlive(h) {
		return false
	}
	next := h&generationBits + 1<<32
	es.Handles.Rows()[h.Index()] = next
	es.Handles.TouchPage(int(h.Index() >> paged.WordShift))
	switch {
	case next == 0:
		es.retired.V++
	case es.Free.Full():
		es.Free.Append(h.Index())
	default:
		es.Free.Touch(es.Free.Len())
		es.Free.Push(h.Index())
	}
	return true
}

// Restore checks that every index is exactly one of alive, free and retired.
func (es *Entities) Restore(maxIndex int) error {
	handles := es.Handles.Rows()
	if limit := min(maxIndex, MaxEntities); len(handles) > limit {
		return fmt.Errorf("%d entity indexes, but the limit is %d", len(handles), limit)
	}
	listed := make([]bool, len(handles))
	for _, i := range es.Free.Rows() {
		if uint(i) >= uint(len(handles)) || uint32(handles[i]) != 0 || handles[i] == 0 {
			return fmt.Errorf("the free list has index %d, which is not free", i)
		}
		if listed[i] {
			return fmt.Errorf("the free list has index %d twice", i)
		}
		listed[i] = true
	}
	es.retired.V = 0
	for i, h := range handles {
		switch {
		case h == 0:
			es.retired.V++
		case uint32(h) == 0 && !listed[i]:
			return fmt.Errorf("index %d is free but not on the free list", i)
		case uint32(h) != 0 && h.Index() != uint32(i):
			return fmt.Errorf("index %d holds %v", i, h)
		}
	}
	return nil
}
