package state

import (
	"slices"
	"unsafe"
)

// maxLoans is enough for the two worlds of a frame and two others.
const maxLoans = 4

// Lender moves the values of caches among the snapshots that a game is shown.
// Snapshots rotate, so caches that stayed in theirs would each be many ticks
// behind, and there would be as many as there are kept ticks.
//
// The nth world that is lent after a recall gets the values of the nth before it.
// A value is in one world at a time, or else in the lender.
type Lender[W any] struct {
	caches []cache
	lent   []*W
	held   [maxLoans][]cached // by cache; nil for one that is lent or empty
}

// NewLender returns a lender that holds no values yet.
func (p *Plan[W]) NewLender() *Lender[W] {
	l := &Lender[W]{caches: p.caches, lent: make([]*W, 0, maxLoans)}
	for i := range l.held {
		l.held[i] = make([]cached, len(p.caches))
	}
	return l
}

// Lend precedes showing w, which may be nil, to the game, and returns it. It
// does not touch a world that is lent already, which the game may be reading.
func (l *Lender[W]) Lend(w *W) *W {
	if w == nil || len(l.caches) == 0 || slices.Contains(l.lent, w) {
		return w
	}
	if loan := len(l.lent); loan < maxLoans {
		for i, c := range l.caches {
			c.swap(unsafe.Pointer(w), l.held[loan][i])
			l.held[loan][i] = nil
		}
	}
	l.lent = append(l.lent, w)
	return w
}

// Recall empties the caches of the lent worlds, which the game no longer reads.
func (l *Lender[W]) Recall() {
	for loan, w := range l.lent {
		for i, c := range l.caches {
			if v := c.swap(unsafe.Pointer(w), nil); loan < maxLoans {
				l.held[loan][i] = v
			}
		}
	}
	clear(l.lent)
	l.lent = l.lent[:0]
}
