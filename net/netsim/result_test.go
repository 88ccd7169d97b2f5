package netsim

import (
	"testing"
	"time"
)

func TestTheResultHasTheNewestChecksumThatWasAgreed(t *testing.T) {
	for name, c := range map[string]struct {
		change      func(c []client)
		outcome     string
		least, most int64
	}{
		"to the end": {func([]client) {}, "completed", 900, 900},
		"all leave": {func(c []client) {
			at(&c[0], 50, (*control).Leave)
			at(&c[1], 100, (*control).Leave)
		}, "abandoned", 90, 100},
		"the last one crashes": {func(c []client) {
			at(&c[0], 50, (*control).Leave)
			at(&c[1], 100, (*control).Crash)
		}, "abandoned", 80, 100},
		"a desync that is found late": {func(c []client) {
			sabotage(&c[1], 110)
			at(&c[1], 100, func(c *control) { c.Freeze(4 * time.Second) })
		}, "undecided", 109, 109},
	} {
		config := config{Seed: 1, Ticks: 900, Clients: players(2, Link{RTT: 50 * ms}, 8)}
		c.change(config.Clients)
		r := prepare(t, game, config)
		res, err := r.play()
		if err != nil || res.Outcome != c.outcome || res.Agreed < c.least || res.Agreed > c.most {
			t.Errorf("%s: %v: %+v", name, err, r.result)
		} else if res.Checksum == 0 || res.Checksum != r.recorded[res.Agreed-1].checksum {
			t.Errorf("%s: checksum %x is not that of tick %d", name, res.Checksum, res.Agreed)
		}
	}
}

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
