package client

import (
	"encoding/hex"
	"errors"
	"strings"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// SeatKey returns a short text with which a later run of the program can take this
// client's seats back, as [Config.SeatKey], for as long as the room holds them. It
// works once, and the client that it admits has another. Keep it as secret as a token.
//
// It stays good when the match moves to another server, but does not lead there: the
// program must dial the server that has the match by then.
//
// It is empty for a spectator, in a local match, and on a server that is too old.
func (c *Client[W, I]) SeatKey() string {
	d := c.driver
	d.lock()
	defer d.unlock()
	if d.machine != nil {
		if key, ok := d.machine.SeatKey(); ok {
			return hex.EncodeToString(key[:])
		}
	}
	return ""
}

// Suspend is [Client.Close] for a program that means to come back with its
// [Client.SeatKey]. It says no goodbye and waits for nothing to be sent, and the
// room holds the seats as after a lost connection.
func (c *Client[W, I]) Suspend() error {
	if d := c.driver; d.machine != nil {
		d.do(d.machine.Suspend)
	}
	return c.Close()
}

func parseSeatKey(text string) (key wire.Secret, err error) {
	b, err := hex.DecodeString(strings.TrimSpace(text))
	if copy(key[:], b); err != nil || len(b) != 0 && len(b) != len(key) {
		return key, errors.New("SeatKey is not one that Client.SeatKey returned")
	}
	return key, nil
}
