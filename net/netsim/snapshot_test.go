package netsim

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// A world of 800 KB that does not compress takes many chunks and round trips.
func TestALargeSnapshotArrivesThoughItsDonorCrashesHalfway(t *testing.T) {
	g, _ := largeMatch(800_000, 0, Link{})
	g.TickRate = 30
	player := Client[large, input]{
		Link: Link{RTT: 100 * ms, Loss: 0.01},
		Play: func(c *Control[large, input]) input { return input{X: int8(c.Rand().IntN(3))} },
	}
	donor, joiner, crashes := player, player, 0
	joiner.JoinAt = 4 * time.Second
	donor.Play = func(c *Control[large, input]) input {
		if crashes == 0 && c.end != nil && c.end.Backlog(wire.Bulk) > 0 && c.Stats().SentBytes > 400_000 {
			crashes++
			c.Crash()
		}
		return player.Play(c)
	}
	res, err := Run(g, Config[large, input]{Seed: 1, Ticks: 600, Clients: []Client[large, input]{donor, donor, joiner}})
	if err != nil {
		t.Fatal(err)
	}
	if s := res.Clients[2]; crashes != 1 || s.ReceivedBytes < 800_000 || s.Inputs < 150 || s.Rollbacks == 0 || s.Checksum != res.Checksum {
		t.Errorf("%d crashes: %+v", crashes, s)
	}
	if stalled := res.Clients[0].StalledTicks + res.Clients[1].StalledTicks; stalled > 0 {
		t.Errorf("the donors stalled for %d ticks", stalled)
	}
}

// limit gives a client a limit on snapshots that is lower than the room's.
func limit(t *testing.T, c *control, bytes int) {
	if err := c.install(peer.Config{MaxSnapshot: bytes}); err != nil {
		t.Fatal(err)
	}
}

func TestAReportOverAClientsLimitDoesNotEndItsMatch(t *testing.T) {
	c := config{Seed: 1, Ticks: 400, RepairByMajority: true, Clients: players(3, Link{RTT: 50 * ms}, 8)}
	sabotage(&c.Clients[2], 100)
	r := prepare(t, game, c)
	r.rules.ShareReports = true
	limit(t, r.clients[0], 100)
	if undisturbed(t, complete(t, r), 0, 1); len(r.clients[1].reports) != 1 {
		t.Errorf("%d reports were shared", len(r.clients[1].reports))
	}
}

func TestAnotherDonorIsAskedAfterOneWhoseSnapshotIsTooLarge(t *testing.T) {
	c := config{Seed: 1, Ticks: 500, Clients: players(3, Link{RTT: 50 * ms}, 8)}
	c.Clients[2].JoinAt = 4 * time.Second
	padded := 0
	for i := range c.Clients[:2] {
		at(&c.Clients[i], 1, func(c *control) {
			server := c.end.other
			take := server.onMessage
			server.onMessage = func(lane wire.Lane, b []byte) {
				var codec wire.Codec
				m, _ := codec.Decode(lane, b)
				if offer, ok := m.(*wire.Offer); ok && padded == 0 {
					padded++
					offer.Size += 5000
					take(lane, codec.Encode(offer))
					b = codec.Encode(&wire.Chunk{Data: make([]byte, 5000)})
				}
				take(lane, b)
			}
		})
	}
	r := prepare(t, game, c)
	limit(t, r.clients[2], 1000)
	res := complete(t, r)
	if undisturbed(t, res, 0, 1, 2); padded != 1 || res.Clients[2].Inputs == 0 {
		t.Errorf("%d snapshots were padded: %+v", padded, res.Clients[2])
	}
}

func TestAJoinerThatCanLoadNoSnapshotIsToldWhy(t *testing.T) {
	c := config{Seed: 1, Ticks: 600, Clients: players(3, Link{RTT: 50 * ms}, 8)}
	c.Clients[2].JoinAt, c.Clients[2].Step = 4*time.Second, step // its fate is not the oracle's concern
	r := prepare(t, game, c)
	limit(t, r.clients[2], 10)
	res := complete(t, r)
	if undisturbed(t, res, 0, 1); !strings.Contains(fmt.Sprint(res.Clients[2].Err), "over the limit of 10") {
		t.Errorf("%+v", res.Clients[2])
	}
}
