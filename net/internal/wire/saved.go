package wire

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// MaxSavedTick is the latest tick from which a match can go on: over 200 days at the
// highest tick rate, and half of what a Position holds.
const MaxSavedTick = 1 << 32

// Tag stands for a player's id in a save, so that the player can be known again by
// those who may not learn the id. The zero value is nobody.
type Tag [16]byte

// TagOf returns the tag of an id in the match with a seed. Without a key, whoever can
// guess the id can tell that it is right.
func TagOf(key []byte, seed uint64, id string) (tag Tag) {
	if id != "" {
		mac := hmac.New(sha256.New, key)
		mac.Write(append(binary.BigEndian.AppendUint64([]byte("lockstep seat\x00"), seed), id...))
		copy(tag[:], mac.Sum(nil))
	}
	return tag
}

func (t *Tag) unpack(r *pack.Reader) {
	if n := copy(t[:], r.Bytes("tag", len(t))); n != len(t) {
		r.Failf("a tag has %d bytes, not %d", n, len(t))
	}
}

// Saved is what a room must know of a save besides its setup and its world. The zero
// value is the beginning of a new match.
type Saved struct {
	Tick          int64
	Checksum      uint64
	Held, Present uint64 // by slot, as Step knew it
	Paused        bool
	Tags          []Tag // by slot
}

// Describe returns that of a save, or why no match can go on from it.
func Describe(s *match.Save) (Saved, error) {
	d := Saved{Tick: s.Tick, Checksum: s.Checksum, Paused: s.Paused}
	for slot, seat := range s.Seats {
		if seat.Held {
			d.Held |= 1 << slot
		}
		if seat.Present {
			d.Present |= 1 << slot
		}
		// A tag without a key is good on any server.
		d.Tags = append(d.Tags, cmp.Or(TagOf(nil, s.Setup.Seed, seat.Profile.ID), seat.Tag))
	}
	return d, Within("the tick of the save", s.Tick, 1, MaxSavedTick)
}

func (s *Saved) pack(w *pack.Writer) {
	w.Array(6)
	w.Int64(s.Tick)
	w.Uint64(s.Checksum)
	w.Uint64(s.Held)
	w.Uint64(s.Present)
	w.Bool(s.Paused)
	w.Array(len(s.Tags))
	for _, tag := range s.Tags {
		w.Bytes(tag[:])
	}
}

// unpack needs the number of slots in the wish, which is that of the save.
func (s *Saved) unpack(r *pack.Reader, slots int) {
	r.Fields("save", 6)
	s.Tick, s.Checksum = r.Int64("tick of the save", 0, MaxSavedTick), r.Uint64()
	s.Held, s.Present, s.Paused = r.Uint64(), r.Uint64(), r.Bool()
	for range r.Array("tags", slots) {
		var tag Tag
		tag.unpack(r)
		s.Tags = append(s.Tags, tag)
	}
	if s.Tick > 0 && (slots == 0 || len(s.Tags) != slots || s.Held>>slots != 0 || s.Present&^s.Held != 0) {
		r.Failf("the seats of the save do not fit its %d slots", slots)
	}
}
