package load

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

func listen(t *testing.T, c server.Config) string {
	c.Address = "127.0.0.1:0"
	s, err := server.Listen(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s.URL()
}

func TestRunWithTokens(t *testing.T) {
	key := bytes.Repeat([]byte("k"), 32)
	r, err := Run(t.Context(), Config{URL: listen(t, server.Config{TokenKey: key}), Rooms: 3, Players: 2, TickRate: 60, Duration: time.Second / 2, TokenKey: key})
	if err != nil || r.Finished != 6 || r.Ticks < 30 || r.Inputs == 0 || r.RoundTrip == 0 || r.RollbackDepth == 0 || r.Desyncs != 0 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestRunEndsAtTheFirstRefusal(t *testing.T) {
	url := listen(t, server.Config{Limits: server.Limits{Rooms: 1}})
	r, err := Run(t.Context(), Config{URL: url, Rooms: 3, Players: 2, TickRate: 60, Duration: time.Minute})
	if e, ok := errors.AsType[*client.Error](err); !ok || e.Code != client.Full || r.Finished != 0 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestLatenessShowsAHitch(t *testing.T) {
	var late histogram
	a := arrivals{tickRate: 100, late: &late}
	at := func(ms int64) time.Time { return time.UnixMilli(1e6 + ms) }
	// Ticks take 5 ms to arrive, but 51 to 55 all come with the last of them.
	for tick, confirmed := int64(1), int64(0); tick <= 100; tick++ {
		if tick <= 50 || tick >= 55 {
			confirmed = tick
		}
		a.observe(at(10*tick+7), confirmed, at(10*confirmed+5))
	}
	if median, p99, worst := late.quantile(0.5), late.quantile(0.99), late.quantile(1); median != 0 || p99 != 22 || worst != 32 {
		t.Errorf("got %v, %v and %v ms, want 0, 22 and 32", median, p99, worst)
	}
}

func TestLatenessLeavesOutTicksThatMayBeWithheld(t *testing.T) {
	var late histogram
	a := arrivals{tickRate: 100, late: &late, players: make([]sim.Player[input], 1)}
	at := func(ms int64) time.Time { return time.UnixMilli(1e6 + ms) }
	// Every fifth tick has a new input, and brings the four before it.
	for tick := int64(1); tick <= 100; tick++ {
		players := []sim.Player[input]{{Input: input{uint32(tick / 5)}}}
		a.note(rollback.Confirmation[world, input]{Tick: &sim.Tick[input]{Number: tick, Players: players}})
		a.observe(at(10*tick+7), tick/5*5, at(10*(tick/5*5)+5))
	}
	if worst := late.quantile(1); worst != 0 || late.counts[0].Load() != 20 {
		t.Errorf("%d ticks were on time, want 20, and the worst was %v ms late", late.counts[0].Load(), worst)
	}
}
