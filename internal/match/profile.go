package match

import (
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/internal/base/pack"
)

// Limits of a profile, in bytes.
const (
	MaxProfileSize = 4 << 10 // of Vouched and Claimed together
	MaxProfileID   = 128
)

// Profile is the untyped sim.Profile. Its fields may hold any bytes.
type Profile struct{ ID, Vouched, Claimed string }

// Check reports whether p is over a limit.
func (p *Profile) Check() error {
	if len(p.ID) > MaxProfileID {
		return fmt.Errorf("the id of a profile has %d bytes, and the limit is %d", len(p.ID), MaxProfileID)
	}
	if size := len(p.Vouched) + len(p.Claimed); size > MaxProfileSize {
		return fmt.Errorf("a profile has %d bytes, and the limit is %d", size, MaxProfileSize)
	}
	return nil
}

// Pack writes p.
func (p *Profile) Pack(w *pack.Writer) {
	w.Array(3)
	w.String(p.ID)
	w.String(p.Vouched)
	w.String(p.Claimed)
}

// Unpack reads p.
func (p *Profile) Unpack(r *pack.Reader) {
	r.Fields("profile", 3)
	p.ID = r.String("id of a profile", MaxProfileID)
	p.Vouched = r.String("profile", MaxProfileSize)
	p.Claimed = r.String("profile", MaxProfileSize)
	if err := p.Check(); err != nil {
		r.Failf("%w", err)
	}
}

// HasProfiles reports whether any slot has a profile.
func HasProfiles(bySlot []Profile) bool {
	return slices.ContainsFunc(bySlot, func(p Profile) bool { return p != Profile{} })
}

// CheckProfiles reports whether the profiles do not fit a match of this many
// slots. There may be fewer: the slots after them have none.
func CheckProfiles(bySlot []Profile, slots int) error {
	if len(bySlot) > slots {
		return fmt.Errorf("there are %d profiles for %d slots", len(bySlot), slots)
	}
	for slot := range bySlot {
		if err := bySlot[slot].Check(); err != nil {
			return fmt.Errorf("slot %d: %w", slot, err)
		}
	}
	return nil
}

// PackProfiles writes the profiles of at most MaxSlots slots.
func PackProfiles(w *pack.Writer, bySlot []Profile) {
	w.Array(len(bySlot))
	for slot := range bySlot {
		bySlot[slot].Pack(w)
	}
}

// UnpackProfiles reads what PackProfiles wrote, and returns nil if nobody has a
// profile. It does not know the number of slots: see CheckProfiles.
func UnpackProfiles(r *pack.Reader) []Profile {
	bySlot := make([]Profile, r.Array("profiles", MaxSlots))
	for slot := range bySlot {
		bySlot[slot].Unpack(r)
	}
	if r.Err() != nil || !HasProfiles(bySlot) {
		return nil
	}
	return bySlot
}
