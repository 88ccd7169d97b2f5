package impair

import (
	"net"
	"sync"
	"time"
)

// Neighbours are sockets with a round trip of their own between them, as players in one
// city have beside that to a far server. Jitter and loss are those of the sender's link.
type Neighbours struct {
	RTT time.Duration

	addresses sync.Map
}

func (n *Neighbours) has(a net.Addr) bool {
	if n == nil {
		return false
	}
	_, ok := n.addresses.Load(a.String())
	return ok
}
