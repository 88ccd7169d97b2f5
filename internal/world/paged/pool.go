package paged

import (
	"slices"
	"sync"
)

// fewPages is the size below which sharing an array saves less than it costs.
const fewPages = 3

// Pool is the storage of one array in a series of snapshots. While the array does
// not change, they all show the same rows, ids and hashes. So nothing but
// [Pool.Keep] may write to the rows and ids. The zero value is ready.
type Pool struct{ free []Raw }

// sharing belongs to one storage of a pool.
type sharing struct {
	users   int // snapshots that show it
	hashing sync.Mutex
}

// LockHashes precedes the use of r's hashes. Exclusive access to a snapshot is not
// enough, since another that shares the array may be hashed meanwhile.
func (r *Raw) LockHashes() {
	if r.shared != nil {
		r.shared.hashing.Lock()
	}
}

// UnlockHashes ends what LockHashes began.
func (r *Raw) UnlockHashes() {
	if r.shared != nil {
		r.shared.hashing.Unlock()
	}
}

// Keep makes dst equal to src. like is the array of an earlier snapshot, or nil.
// dst and like are empty, or were written by this pool.
func (p *Pool) Keep(s Shape, dst, src, like *Raw) {
	ids := src.Seal()
	switch {
	case len(ids) < fewPages && dst.shared == nil:
	case like != nil && like.shared != nil && like.len == src.len && slices.Equal(like.ids[:len(ids)], ids):
		like.shared.users++
		p.release(dst)
		*dst = *like
		return
	case dst.shared == nil || dst.shared.users > 1:
		p.release(dst)
		if last := len(p.free) - 1; last >= 0 {
			*dst, p.free = p.free[last], p.free[:last]
		} else {
			*dst = Raw{pages: pages{shared: new(sharing)}}
		}
		dst.shared.users = 1
	}
	dst.CopyFrom(s, src)
}

func (p *Pool) release(r *Raw) {
	if r.shared == nil {
		return
	}
	r.shared.users--
	if r.shared.users == 0 {
		p.free = append(p.free, *r)
	}
}
