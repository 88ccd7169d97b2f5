package sim

// Profile is what a player brings to a match, such as a name, a character or a
// team. Each field may hold any bytes. Vouched and Claimed have at most 4 KiB
// together, and ID has at most 128 bytes.
//
// A world holds no strings: parse a profile, and keep what the game needs.
type Profile struct {
	// ID is the player's id from its ticket. It is empty unless the room shares ids.
	ID string
	// Vouched comes from the player's ticket, so the client cannot change it.
	Vouched string
	// Claimed is the client's own word, so check it.
	Claimed string
}

// Profile returns the profile of the player who starts in a slot, or the zero
// value if there is none.
func (m Match) Profile(slot int) Profile { return profileOf(m.Profiles, slot) }

// Profile returns the profile of the player who joins a slot late on this tick,
// or the zero value if there is none. Those who start the match have Joined on
// tick 1, but their profiles are in the [Match].
func (t *Tick[I]) Profile(slot int) Profile { return profileOf(t.Profiles, slot) }

func profileOf(bySlot []Profile, slot int) Profile {
	if slot < 0 || slot >= len(bySlot) {
		return Profile{}
	}
	return bySlot[slot]
}
