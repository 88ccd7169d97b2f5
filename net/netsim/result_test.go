package netsim

import (
	"testing"
	"time"
)

func TestAFrozenGameDoesNotKeepTheResultFromTheOthers(t *testing.T) {
	c := config{Seed: 1, Ticks: 600, Clients: players(3, Link{RTT: 50 * ms}, 8)}
	at(&c.Clients[2], 400, func(c *control) { c.Freeze(20 * time.Second) })
	var lastTick, lastFrame time.Duration
	at(&c.Clients[0], 600, func(c *control) { lastTick = c.Now() })
	also(&c.Clients[0], func(c *control) { lastFrame = c.Now() })
	if play(t, c); lastTick == 0 || lastFrame-lastTick > 2500*ms {
		t.Errorf("the result came %v after the last tick", lastFrame-lastTick)
	}
}
