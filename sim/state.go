package sim

import "github.com/lockstep/lockstep/internal/world/state"

// Validate reports whether W can be a world. The error gives the path of the
// first field that cannot be in one, and what to use in its place.
//
// [Copy], [Checksum], [Encode] and [Diff] panic with this error.
func Validate[W any]() error {
	_, err := state.For[W]()
	return err
}

func planOf[W any]() *state.Plan[W] {
	plan, err := state.For[W]()
	if err != nil {
		panic("sim: " + err.Error())
	}
	return plan
}

// Copy snapshots src into dst: afterwards no write to one shows in the other.
// It copies only the pages that differ, and reuses dst's memory, so keep dst
// for the next snapshot. It needs exclusive access to both worlds. Each keeps
// its own caches.
func Copy[W any](dst, src *W) { planOf[W]().Copy(dst, src) }

// Checksum returns a hash of all state in w, which is the same on every
// architecture. It re-hashes only the pages that changed, and needs exclusive
// access to w. It detects accidents, not forgery.
func Checksum[W any](w *W) uint64 { return planOf[W]().Checksum(w, w) }

// Encode returns w as bytes that are the same on every architecture, and that
// every later release can decode.
func Encode[W any](w *W) []byte { return planOf[W]().Encode(w) }

// Decode replaces w with the world that [Encode] turned into data. It refuses
// damaged or inconsistent data and the snapshots of other types, and then
// leaves w as it was.
func Decode[W any](w *W, data []byte) error {
	plan, err := state.For[W]()
	if err != nil {
		return err
	}
	decoded, err := plan.Decode(data)
	if err != nil {
		return err
	}
	plan.Copy(w, decoded)
	return nil
}
