package nettest

import (
	"sync"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// driven is a client's state machine under a lock.
type driven struct {
	sync.Mutex
	*peer.Peer[World, Input]
	epoch time.Time
}

func (d *driven) do(f func(now time.Duration)) {
	d.Lock()
	defer d.Unlock()
	f(time.Since(d.epoch))
}

func (d *driven) Datagram(b []byte) { d.do(func(now time.Duration) { d.Peer.Datagram(now, b) }) }

func (d *driven) Message(lane wire.Lane, message []byte) {
	d.do(func(now time.Duration) { d.Peer.Message(now, lane, message) })
}

// Drive plays the game in the default room over one connection of the test's own
// making, until that ends. It returns the player's last statistics.
func Drive(t testing.TB, conn link.Conn) peer.Stats {
	t.Helper()
	var wg sync.WaitGroup
	d := &driven{epoch: time.Now()}
	var err error
	d.Peer, err = peer.New(Game(), peer.Config{Platform: match.LocalPlatform(), Go: func(work, done func()) {
		wg.Go(func() { work(); d.do(func(time.Duration) { done() }) })
	}})
	if err != nil {
		t.Fatal(err)
	}
	pump, err := link.Open(t.Context(), conn)
	if err != nil {
		t.Fatal(err)
	}
	d.Connect(0, pump)
	wg.Go(func() { pump.Run(d, wire.MaxFrame, func(link.End) {}) })
	for {
		select {
		case <-conn.Done():
			wg.Wait()
			return d.Stats()
		case <-time.After(time.Second / 60):
		}
		d.do(func(now time.Duration) {
			if _, err := d.Update(now, Input{uint32(now)}); err != nil || now > Patience {
				pump.Close(wire.Failed, "the test's player failed")
			}
		})
	}
}
