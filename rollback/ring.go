package rollback

// ring holds one value for each tick of a run. Entries are recycled with
// whatever storage they own, so a steady run allocates nothing.
type ring[T any] struct {
	entries    []T   // a power of two of them
	first, end int64 // it holds the ticks from first up to, but not including, end
}

func (r *ring[T]) reset(first int64)   { r.first, r.end = first, first }
func (r *ring[T]) has(tick int64) bool { return r.first <= tick && tick < r.end }
func (r *ring[T]) at(tick int64) *T    { return &r.entries[tick&int64(len(r.entries)-1)] }

// push adds the tick after the last, and returns its entry, which is not cleared.
func (r *ring[T]) push() *T {
	if r.end-r.first == int64(len(r.entries)) {
		old := *r
		r.entries = make([]T, max(2*len(old.entries), 16))
		for tick := r.first; tick < r.end; tick++ {
			*r.at(tick) = *old.at(tick)
		}
	}
	r.end++
	return r.at(r.end - 1)
}
