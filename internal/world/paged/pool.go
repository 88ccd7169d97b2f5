package paged

import "slices"

// fewPages is the size below which sharing an array saves less than it costs.
const fewPages = 3

// Pool is the storage of one array in a series of snapshots. While the array does
// not change, they all show the same rows, ids and hashes. So nothing but
// [Pool.Keep] may write to them. The zero value is ready.
type Pool struct{ free []Raw }

// Keep makes dst equal to src. like is the array of an earlier snapshot, or nil.
// dst and like are empty, or were written by this pool.
func (p *Pool) Keep(s Shape, dst, src, like *Raw) {
	ids := src.Seal()
	switch {
	case len(ids) < fewPages && dst.users == nil:
	case like != nil && like.users != nil && like.len == src.len && slices.Equal(like.ids[:len(ids)], ids):
		*like.users++
		p.release(dst)
		*dst = *like
		return
	case dst.users == nil || *dst.users > 1:
		p.release(dst)
		if last := len(p.free) - 1; last >= 0 {
			*dst, p.free = p.free[last], p.free[:last]
		} else {
			*dst = Raw{pages: pages{users: new(int)}}
		}
		*dst.users = 1
	}
	dst.CopyFrom(s, src)
}

func (p *Pool) release(r *Raw) {
	if r.users == nil {
		return
	}
	*r.users--
	if *r.users == 0 {
		p.free = append(p.free, *r)
	}
}
