package server

import (
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/quiclink"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// directAddress returns what tells where other players can reach a client, or nil if they
// cannot. Only raw QUIC comes from a socket that is the game's own.
func directAddress(conn link.Conn) func() wire.Address {
	if native, ok := conn.(quiclink.Conn); ok {
		return native.Address
	}
	return nil
}
