package netsim

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// lie makes a client change what it says now and then. The lies are well formed
// and near the truth, so they get further than random bytes do.
func lie(c *client, lies *int) {
	c.Step = step // its fate is not the oracle's concern
	var tapped *end
	also(c, func(c *control) {
		r := c.Rand()
		if r.IntN(200) == 0 {
			c.Cut()
		}
		if c.end == nil || c.end == tapped {
			return
		}
		tapped = c.end
		server := c.end.other
		message, datagram := server.onMessage, server.onDatagram
		server.onMessage = func(lane wire.Lane, b []byte) {
			var codec wire.Codec
			if m, err := codec.Decode(lane, b); err == nil && distort(r, m) {
				*lies++
				b = bytes.Clone(codec.Encode(m))
			}
			message(lane, b)
		}
		server.onDatagram = func(b []byte) {
			var up wire.Up
			if inputs, _ := up.Parse(b, c.run.room.Stats().Tick); r.IntN(20) == 0 {
				*lies++
				up.Ack += r.Int64N(21) - 19
				up.Missing, up.Active = up.Ack+r.Int64N(1000), r.IntN(2) == 0
				b = append(up.Append(nil), inputs...)
			}
			datagram(b)
		}
	})
}

func distort(r *rand.Rand, m wire.Message) bool {
	near := func(tick int64) int64 { return max(tick+r.Int64N(101)-60, 0) }
	if r.IntN(3) > 0 {
		return false
	}
	switch m := m.(type) {
	case *wire.Hello:
		m.Confirmed, m.Checked = near(m.Confirmed), near(m.Checked)
	case *wire.Checksums:
		if m.Over = near(m.First); r.IntN(10) == 0 {
			m.Sums[r.IntN(len(m.Sums))]++
		}
	case *wire.Have:
		m.IDs[0] = near(m.IDs[0])
	case *wire.Loaded:
		m.OK, m.Seq = r.IntN(2) == 0, uint16(r.Uint32())
	case *wire.Offer:
		m.Tick, m.Report = near(m.Tick), r.IntN(2) == 0
	case *wire.Chunk:
		m.Data[r.IntN(len(m.Data))]++
	default:
		return false
	}
	return true
}

func TestLiarsAffectOnlyThemselves(t *testing.T) {
	lies, desyncs := 0, 0
	for _, seed := range seeds(*chaosSeeds/10, 4) {
		c := config{Seed: seed, Ticks: 900, Referee: seed%2 == 0, RepairByMajority: true, Clients: players(7, Link{RTT: 50 * ms}, 8)}
		c.Clients[3].JoinAt = 5 * time.Second // an honest joiner, whom the liars may supply
		c.Clients[5].JoinAt, c.Clients[6].Spectate = 3*time.Second, true
		for i := range c.Clients[4:] {
			lie(&c.Clients[4+i], &lies)
		}
		sent := 0
		also(&c.Clients[0], func(c *control) {
			if _, tick := c.World(); tick%20 == 1 && tick < 800 && c.Send([]byte("order")) == nil {
				sent++
			}
		})
		r := prepare(t, game, c)
		r.rules.ShareReports = true
		res, err := r.play()
		if err != nil || res.Outcome != "completed" || res.Agreed != c.Ticks || commands(res) != sent {
			t.Fatalf("seed %d: %v, %+v, %d of %d commands", seed, err, r.result, commands(res), sent)
		}
		for i, s := range res.Clients[:4] {
			if s.Checksum != res.Checksum || s.Inputs < 400 || s.StalledTicks+s.LateInputs+s.Repairs+s.Reconnects > 0 {
				t.Errorf("seed %d: client %d was disturbed: %+v", seed, i, s)
			}
		}
		desyncs += len(res.Desyncs)
	}
	if lies == 0 || desyncs == 0 {
		t.Errorf("%d lies caused %d desyncs", lies, desyncs)
	}
}
