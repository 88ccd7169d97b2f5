package bots

import (
	"context"
	"crypto/rand"
	"net"
	"time"

	"github.com/lockstep/lockstep/net/server"
)

// Loss is how a host's first server goes, in the middle of the match.
type Loss struct {
	Tick  int64 // 0 for never
	Crash bool  // it falls silent; otherwise it is shut down
}

// listenPair starts the server that will be lost and its successor. It returns what loses the first.
func (h *Host) listenPair(c server.Config, loss Loss) (lose func(), err error) {
	c.FleetKey = []byte(rand.Text() + rand.Text())
	if h.successor, err = server.Listen(c); err != nil {
		return nil, err
	}
	socket, err := net.ListenPacket("udp", c.Address)
	if err == nil {
		report := c.OnResult
		c.PacketConn, c.Successors = socket, []string{h.successor.URL()}
		c.OnResult = func(r server.Result) {
			if r.Outcome != server.Stopped { // a server that has crashed reports nothing
				report(r)
			}
		}
		if h.Server, err = server.Listen(c); err != nil {
			socket.Close()
		}
	}
	if err != nil {
		h.successor.Close()
		return nil, err
	}
	return func() {
		defer socket.Close()
		for h.Bots[0].Tick() < loss.Tick {
			select {
			case <-h.done:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
		if loss.Crash {
			socket.Close()
			h.Server.Close()
		} else {
			h.Server.Shutdown(context.Background()) // its error is only that of the context
		}
	}, nil
}
