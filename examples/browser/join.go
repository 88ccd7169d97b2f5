//go:build js

package main

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/client"
)

// join takes back the seat that this tab had before a reload, or else takes a new one.
func join(url string, cfg client.Config) (*arenaClient, error) {
	cfg.SeatKey = js.Global().Call("storedSeat").String()
	c, err := client.Dial(context.Background(), url, arena.Game, cfg)
	// The seat may be gone. Or this tab is a duplicate, and the original is playing there.
	if e, ok := errors.AsType[*client.Error](err); ok && cfg.SeatKey != "" && e.Code != client.Timeout {
		cfg.SeatKey = ""
		c, err = client.Dial(context.Background(), url, arena.Game, cfg)
	}
	if err == nil {
		storeSeat(c.SeatKey())
	}
	return c, err
}

func storeSeat(key string) { js.Global().Call("storeSeat", key) }

// lobby gets the player ready, since this page has nothing to choose.
type lobby struct{ askAt float64 }

// update returns what the player is waiting for.
func (l *lobby) update(now float64, c *arenaClient) string {
	roster := c.Roster()
	if roster.Phase != client.InLobby || roster.Host < 0 {
		return ""
	}
	// New settings make everyone unready again. The roster shows the answer a round trip later.
	if !roster.Seats[c.Slot()].Ready && now >= l.askAt {
		l.askAt = now + 1
		_ = c.SetReady(true) // it fails only once the client has, which Update will say
	}
	here, ready := 0, 0
	for _, seat := range roster.Seats {
		if seat.State == client.Waiting {
			here++
			if seat.Ready {
				ready++
			}
		}
	}
	return fmt.Sprintf("%d of %d in the lobby are ready.", ready, here)
}
