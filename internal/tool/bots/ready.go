package bots

import (
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/client"
)

// Readiness stands in for a lobby screen, for a player who has nothing to choose.
type Readiness struct{ asked time.Time }

// Keep keeps the player ready in a lobby, where each change of the settings undoes that.
func (r *Readiness) Keep(c *client.Client[arena.World, arena.Input]) {
	roster, slot := c.Roster(), c.Slot()
	// The answer takes a round trip, and a request on every frame would pass for a flood.
	if roster.Phase == client.InLobby && roster.Host >= 0 && slot >= 0 && !roster.Seats[slot].Ready && time.Since(r.asked) > time.Second/2 {
		r.asked = time.Now()
		c.SetReady(true) // it fails only for a client that is out, which Update reports
	}
}
