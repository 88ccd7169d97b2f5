package replayfile

import (
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// Format 2 is format 1 with extras: named values after the content of a chunk.
// A new one needs no new version, since each says whether a reader may skip it.
const (
	extraProfiles = "profiles"
	extraData     = "data"
	extraJoiners  = "joiners"

	maxExtras    = 64
	maxExtraName = 32
)

// extras gathers those of one chunk.
type extras struct {
	optional bool // a reader may skip them
	count    int
	list     pack.Writer
}

func (x *extras) add(name string, write func(w *pack.Writer)) {
	var value pack.Writer
	write(&value)
	x.list.Array(3)
	x.list.String(name)
	x.list.Bool(!x.optional)
	x.list.Bytes(value.Data())
	x.count++
}

func (x *extras) addSetup(s *match.Setup) {
	if match.HasProfiles(s.Profiles) {
		x.add(extraProfiles, func(w *pack.Writer) { match.PackProfiles(w, s.Profiles) })
	}
	if s.DataHash != 0 {
		x.add(extraData, func(w *pack.Writer) { w.Uint64(s.DataHash) })
	}
}

// pack writes nothing if there are no extras, which leaves the chunk in format 1.
func (x *extras) pack(w *pack.Writer) {
	if x.count > 0 {
		w.Array(x.count)
		w.Raw(x.list.Data())
	}
}

// joiners gathers the profiles of a chunk's ticks.
type joiners struct {
	count int
	list  pack.Writer
}

func (j *joiners) add(t *match.Tick) {
	if match.HasProfiles(t.Profiles) {
		j.list.Array(2)
		j.list.Int64(t.Number)
		match.PackProfiles(&j.list, t.Profiles)
		j.count++
	}
}

func (x *extras) addJoiners(j *joiners) {
	if j.count > 0 {
		x.add(extraJoiners, func(w *pack.Writer) {
			w.Array(j.count)
			w.Raw(j.list.Data())
		})
	}
}

// unknownExtra is the error of a sound file that a later release wrote.
type unknownExtra string

func (name unknownExtra) Error() string {
	return fmt.Sprintf("the file uses %q, which this program does not know; use a newer release", string(name))
}

// unpackExtras reads the extras in what is left of r, if anything is. read
// reports whether it knows the name.
func unpackExtras(r *pack.Reader, read func(name string, value *pack.Reader) bool) {
	if r.Left() == 0 {
		return
	}
	var seen []string
	for n := r.Array("extras", maxExtras); n > 0 && r.Err() == nil; n-- {
		r.Fields("extra", 3)
		name, required := r.String("name of an extra", maxExtraName), r.Bool()
		value := pack.NewReader(r.Bytes("extra", r.Left()))
		switch {
		case r.Err() != nil:
		case slices.Contains(seen, name):
			r.Failf("the extra %q comes twice", name)
		case read(name, value):
			if err := value.End(); err != nil {
				r.Failf("%s: %w", name, err)
			}
		case required:
			r.Failf("%w", unknownExtra(name))
		}
		seen = append(seen, name)
	}
}

func unpackSetupExtra(name string, r *pack.Reader, s *match.Setup) (known bool) {
	switch name {
	case extraProfiles:
		s.Profiles = unpackProfiles(r, s.Slots)
	case extraData:
		s.DataHash = r.Uint64()
	default:
		return false
	}
	return true
}

// unpackJoiners gives profiles to a run of count ticks that ends with tick last.
func unpackJoiners(r *pack.Reader, slots, count int, last int64, tickAt func(i int) *match.Tick) {
	first := last - int64(count) + 1
	for n, from := r.Array("joiners", count), first; n > 0; n-- {
		r.Fields("joiners of a tick", 2)
		tick := r.Int64("tick", from, last)
		profiles := unpackProfiles(r, slots)
		if r.Err() != nil {
			return
		}
		tickAt(int(tick-first)).Profiles, from = profiles, tick+1
	}
}

func unpackProfiles(r *pack.Reader, slots int) []match.Profile {
	profiles := match.UnpackProfiles(r)
	if err := match.CheckProfiles(profiles, slots); err != nil {
		r.Failf("%w", err)
	}
	return profiles
}
