package server

import (
	"errors"
	"fmt"

	"github.com/lockstep/lockstep/internal/match"
)

// Ticket is what a client is admitted to.
type Ticket struct {
	// Room is the only room that the client may join. [Config.Admit] may leave it
	// empty to allow the one that was asked for.
	Room string
	// Player identifies the person, in up to 128 bytes. One player has at most one
	// machine in a room, and can take its slots back after a crash. It appears in the log.
	Player string
	// Spectator allows the client only to watch.
	Spectator bool
	// Audience is for [NewToken], and names the servers that the token is meant
	// for. See [Config.TokenAudience].
	Audience string

	// Slot is the player's slot, counted from 0, if FixedSlot is set. Otherwise it
	// must be 0, and the room chooses.
	Slot      int
	FixedSlot bool
	// LocalPlayers is how many players on one machine the ticket is good for; 0
	// means 1. With FixedSlot they sit in a row from Slot.
	LocalPlayers int
	// Profile is the part of the player's profile that the ticket vouches for, in
	// up to 4 KiB. Only the game reads it. In a token it must be UTF-8.
	Profile string
}

const maxProfileSize = 4 << 10

// check is for the ticket of a token, which must name its room and its player.
func (t *Ticket) check() error {
	if err := checkName("room", t.Room); err != nil {
		return err
	}
	if err := checkName("player", t.Player); err != nil {
		return err
	}
	return t.checkSeats()
}

// checkSeats refuses what no room could grant.
func (t *Ticket) checkSeats() error {
	switch {
	case t.Slot != 0 && !t.FixedSlot:
		return fmt.Errorf("the slot is %d, but FixedSlot is not set", t.Slot)
	case t.Slot < 0 || t.Slot >= match.MaxSlots:
		return fmt.Errorf("the slot is %d; use 0 to %d", t.Slot, match.MaxSlots-1)
	case t.LocalPlayers < 0 || t.LocalPlayers > match.MaxSlots:
		return fmt.Errorf("the number of local players is %d; use 1 to %d", t.LocalPlayers, match.MaxSlots)
	case t.Slot+t.LocalPlayers > match.MaxSlots:
		return fmt.Errorf("%d local players from slot %d go past the last slot, %d", t.LocalPlayers, t.Slot, match.MaxSlots-1)
	case t.Spectator && (t.FixedSlot || t.LocalPlayers > 1):
		return errors.New("a spectator has neither a slot nor local players")
	case len(t.Profile) > maxProfileSize:
		return fmt.Errorf("the profile has %d bytes, and may have at most %d", len(t.Profile), maxProfileSize)
	}
	return nil
}
