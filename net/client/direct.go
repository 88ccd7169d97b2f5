package client

import (
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// sociable is a connection from whose socket other players can be reached.
type sociable interface {
	Mesh(hear func(key wire.PathKey, b []byte)) wire.Mesh
}

// link returns what the machine gets for a connection: a wire.Mesh too, if it can be one.
func (a *attachment) link(pump *link.Pump) wire.Link {
	conn, ok := pump.Conn().(sociable)
	if !ok {
		return pump
	}
	return &struct { // a pointer, since the machine compares links
		wire.Link
		wire.Mesh
	}{pump, conn.Mesh(a.hint)}
}

// hint waits for the machine, unlike a server's datagram. What QUIC drops meanwhile is
// repeated by the next hint, and no player can crowd the server out of the inbox.
func (a *attachment) hint(key wire.PathKey, b []byte) {
	a.do(func() {
		if a.current == a {
			a.machine.Hint(a.now(), key, b)
		}
	})
}
