package room

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// These methods are for the program that runs the server.

// maxRemembered bounds the players whose bans and allowances a room keeps.
const maxRemembered = 1024

// Holder is the player in a slot.
type Holder struct {
	wire.Seat
	Slot    int
	Player  string
	Profile match.Profile
}

// Holders returns the players, by slot.
func (r *Room) Holders() (holders []Holder) {
	for slot, seat := range r.rosterMessage().Seats {
		if s := &r.roster.seats[slot]; s.state != wire.Free {
			holders = append(holders, Holder{seat, slot, s.player, s.profile})
		}
	}
	return holders
}

// Kick throws out the machine that holds a slot. If its player has an id, it stays out.
func (r *Room) Kick(now time.Duration, slot int, reason string) error {
	r.setTime(now)
	if slot < 0 || slot >= len(r.roster.seats) || r.roster.seats[slot].machine == nil {
		return fmt.Errorf("nobody holds slot %d", slot)
	}
	r.ban(r.roster.seats[slot].machine, wire.Denied, reason)
	return nil
}

func (r *Room) ban(m *machine, code wire.Code, reason string) {
	if player := m.seats[0].player; player != "" && len(r.banned) < maxRemembered {
		r.banned[player] = wire.Errorf(code, "%s", reason)
	}
	r.expel(m, code, reason)
}

// SetSettings changes the settings of a room that is in its lobby.
func (r *Room) SetSettings(now time.Duration, settings []byte) error {
	r.setTime(now)
	return refused(r.setSettings(bytes.Clone(settings)))
}

// Start starts the match with the players who are here.
func (r *Room) Start(now time.Duration) error {
	r.setTime(now)
	return refused(r.force())
}

// SetSpeed changes how fast the match runs.
func (r *Room) SetSpeed(now time.Duration, speed wire.Speed) error {
	r.setTime(now)
	return refused(r.setSpeed(speed))
}

func refused(why string) error {
	if why == "" {
		return nil
	}
	return errors.New(why)
}
