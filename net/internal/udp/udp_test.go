package udp

import (
	"testing"
	"time"
)

func TestOnlyASocketWithManyPacketsIsBusy(t *testing.T) {
	var g gauge
	now := time.Unix(1, 0)
	for _, c := range []struct {
		players int
		busy    bool
	}{{8, false}, {40, false}, {60, true}, {1000, true}, {2, false}} {
		for range c.players * 60 {
			now = now.Add(time.Second / time.Duration(c.players*60))
			g.add(now, 1)
		}
		if g.busy != c.busy {
			t.Errorf("after a second of %d players at 60 Hz, busy is %v", c.players, g.busy)
		}
	}
}
