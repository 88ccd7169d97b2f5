package e2e

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/bots"
	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/replays"
)

// host starts a match of no fixed length, and waits until it is under way.
func host(t *testing.T, cfg bots.Config) *bots.Host {
	t.Helper()
	cfg.Server.Record = t.TempDir()
	h, err := bots.Start(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { h.Close() })
	playOn(t, h, h.Bots...)
	return h
}

// playOn waits until the room has accepted each bot's checksums for a second
// of ticks that nobody has reached yet.
func playOn(t *testing.T, h *bots.Host, players ...*bots.Bot) {
	t.Helper()
	goal := h.Bots[0].Tick() + int64(arena.Game.TickRate)
	for _, b := range players {
		eventually(t, fmt.Sprint("slot ", b.Slot(), " agrees on tick ", goal), func() bool {
			select {
			case <-h.Done():
				_, err := h.Close()
				t.Fatalf("the match ended: %v", err)
			default:
			}
			return b.Stats().Agreed >= goal
		})
	}
}

// finish ends a match that must have had rollbacks and no desync.
func finish(t *testing.T, h *bots.Host) bots.Outcome {
	t.Helper()
	o, err := h.Close()
	if err != nil || len(o.Match.Desyncs) > 0 {
		t.Fatalf("%v, %+v", err, o.Match)
	}
	for _, b := range o.Bots {
		if b.Stats.Rollbacks == 0 {
			t.Errorf("slot %d never rolled back", b.Slot)
		}
	}
	return o
}

// replay shows each world of a recorded match to visit, and checks its checksum.
func replay(t *testing.T, path string, visit func(tick int64, w *arena.World)) {
	t.Helper()
	f, err := replays.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	p, err := replays.NewPlayer(f, arena.Game)
	for err == nil && p.Tick() < f.Info().LastTick {
		err = p.Step()
		_, w := p.Worlds()
		visit(p.Tick(), w)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// This runs alone, since a joiner that has no time to spare never catches up.
func TestJoiningTenThousandEntities(t *testing.T) {
	for name, referees := range map[string][]server.Referee{"from a peer": nil, "from the referee": {server.NewReferee(arena.Game)}} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() {
				t.Skip("needs about a core")
			}
			link := impair.Link{RTT: 100 * time.Millisecond}
			h := host(t, bots.Config{Bots: 2, Link: link, Server: server.Config{
				Referees: referees,
				Room:     server.RoomConfig{Slots: 3, Settings: arena.Settings(10_000)},
			}})
			stalled := func() int64 { return h.Bots[0].Stats().StalledTicks + h.Bots[1].Stats().StalledTicks }

			start, before := time.Now(), stalled()
			late, err := bots.Join(t.Context(), h.Server.URL(), client.Config{}, &link)
			if err != nil {
				t.Fatal(err)
			}
			ctx, leave := context.WithCancel(t.Context())
			left := make(chan error, 1)
			go func() {
				_, err := late.Play(ctx)
				left <- err
			}()
			eventually(t, "the joiner plays", func() bool { return late.Stats().Inputs > 0 || len(left) > 0 })
			took, received := time.Since(start), late.Socket().Traffic().Received
			if len(left) == 0 {
				playOn(t, h, late)
			}
			t.Logf("joined in %v and %d bytes; the others stalled for %d ticks", took.Round(time.Millisecond), received, stalled()-before)
			leave()
			if err := <-left; err != nil {
				t.Fatal(err)
			}

			var joined int64
			replay(t, finish(t, h).Match.Replay, func(tick int64, w *arena.World) {
				if joined == 0 && w.Ships[2].Flying() && w.Entities.Len() > 10_000 {
					joined = tick
				}
			})
			if joined < int64(arena.Game.TickRate) {
				t.Errorf("the third ship appeared on tick %d", joined)
			}
		})
	}
}

func TestACutConnectionResumesItsSlot(t *testing.T) {
	t.Parallel()
	h := host(t, bots.Config{Bots: 3, Link: impair.Link{RTT: 40 * time.Millisecond}})
	cut := h.Bots[2]
	cut.Socket().SetDown(true)
	eventually(t, "the server drops the player", func() bool { return h.Server.Stats().Players == 2 })
	playOn(t, h, h.Bots[:2]...)

	start, inputs := time.Now(), cut.Stats().Inputs
	cut.Socket().SetDown(false)
	eventually(t, "the player has a new connection", func() bool { return cut.Stats().Reconnects > 0 && cut.Stats().Inputs > inputs })
	t.Logf("back %v after its link", time.Since(start).Round(time.Millisecond))
	playOn(t, h, h.Bots...)

	var story []string
	replay(t, finish(t, h).Match.Replay, func(_ int64, w *arena.World) {
		state := map[[2]bool]string{{true, true}: "playing", {true, false}: "held", {}: "free"}[[2]bool{w.Ships[2].Seated, w.Ships[2].Present}]
		if len(story) == 0 || story[len(story)-1] != state {
			story = append(story, state)
		}
	})
	if len(story) < 3 || fmt.Sprint(story[:3]) != "[playing held playing]" {
		t.Errorf("slot 2 was %v", story)
	}
}

func TestAClientCountsTheBytesThatCrossItsSocket(t *testing.T) {
	t.Parallel()
	h := host(t, bots.Config{Bots: 2, Link: impair.Link{RTT: 40 * time.Millisecond}})
	finish(t, h)
	for _, b := range h.Bots {
		s, socket := b.Stats(), b.Socket().Traffic()
		if s.SentBytes < socket.Sent*97/100 || s.SentBytes > socket.Sent || s.ReceivedBytes < socket.Received*97/100 || s.ReceivedBytes > socket.Received {
			t.Errorf("slot %d counted %d up and %d down, and its socket %+v", b.Slot(), s.SentBytes, s.ReceivedBytes, socket)
		}
	}
}
