package room

import (
	"math/rand/v2"
	"testing"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// listener notes the ticks that reach it over a link that loses datagrams.
type listener struct {
	wire.Link
	*testing.T
	lose      func() bool
	has       map[int64]bool
	newest    int64 // that it was told of
	datagrams int
}

func (l *listener) Backlog(wire.Lane) int { return 0 }

func (l *listener) store(tick int64, count int, records []byte) []byte {
	for scratch := testShape.Zero(); count > 0 && len(records) > 0; tick, count = tick+1, count-1 {
		l.has[tick], records = true, records[testShape.Apply(&scratch, new(wire.Notes), records):]
	}
	return records
}

func (l *listener) Send(lane wire.Lane, b []byte) {
	m, err := new(wire.Codec).Decode(lane, b)
	if err != nil {
		l.Fatal(err)
	}
	l.store(m.(*wire.Ticks).First, len(b), m.(*wire.Ticks).Records)
}

func (l *listener) Datagram(b []byte) {
	l.datagrams++
	var down wire.Down
	records, ok := down.Parse(b, l.newest)
	if !ok {
		l.Fatalf("bad datagram %x", b)
	}
	if !l.lose() {
		l.newest = down.Newest
		l.store(down.Resend, len(b), l.store(down.Newest-int64(down.Fresh)+1, down.Fresh, records))
	}
}

func TestEveryTickArrivesAndNoneBeforeItsDelay(t *testing.T) {
	for _, c := range []struct{ delay, outage int64 }{{0, 0}, {0, 40}, {0, 700}, {100, 40}} {
		const ticks = 1000
		r, log, clock := rand.New(rand.NewPCG(1, 1)), newTickLog(testShape, wire.Saved{}), newSchedule(50, 0)
		l := &listener{T: t, has: map[int64]bool{}}
		l.lose = func() bool { return r.IntN(4) == 0 || clock.beat() > 200 && clock.beat() <= 200+c.outage }
		d := newDownlink(l, &log, &clock, c.delay)
		d.restart(0)
		var up wire.Up
		for beat := int64(1); beat <= ticks+c.delay+50; beat++ {
			clock.setTime(clock.due)
			clock.nextBeat()
			if beat <= ticks {
				log.grow(r, beat)
			}
			for l.has[up.Ack+1] {
				up.Ack++
			}
			for up.Missing = l.newest; l.has[up.Missing]; {
				up.Missing--
			}
			up.Seq++
			if !l.lose() {
				d.hear(clock.now, &up)
			}
			before := l.datagrams
			for range 2 {
				if d.look(); d.due(beat > ticks) {
					d.send(wire.Down{})
				}
			}
			if early := max(beat-c.delay, 0) + 1; l.datagrams > before+1 || l.has[early] || l.newest >= early || d.ack > d.horizon {
				t.Fatalf("%+v: on beat %d it has been told of tick %d, in %d datagrams", c, beat, l.newest, l.datagrams-before)
			}
			log.forgetBefore(d.ack)
		}
		if d.ack != ticks {
			t.Errorf("%+v: only %d ticks were acknowledged", c, d.ack)
		}
	}
}
