package peer

import (
	"time"

	"github.com/lockstep/lockstep/internal/base/ring"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// Checksums go in batches that end on the same ticks for every player, so
	// that the room can settle a whole batch at once.
	batchesPerSecond = 10
	batchPatience    = 150 * time.Millisecond
)

// checksums are those of the verified ticks from the agreed one on. They are
// sent again after a lost connection.
type checksums struct {
	sums     ring.Ring[uint64]
	released int64 // as the room last said
	agreed   int64
	sent     int64
	sentAt   time.Duration
	over     int64 // the first tick on which the game was over, or 0
	lost     bool  // the room has said that they are wrong
	message  wire.Checksums
}

func (c *checksums) restart(tick int64, checksum uint64) {
	c.sums.Reset(tick)
	*c.sums.Push() = checksum
	c.released, c.agreed, c.sent, c.over = tick, tick, tick, 0
}

// rewind prepares for a new connection, and returns the tick after which
// checksums will be sent. A room that was rebuilt needs that of the agreed tick again, in case
// it is the last.
func (c *checksums) rewind(withAgreed bool) int64 {
	c.sent = c.agreed
	if withAgreed {
		c.sent--
	}
	return c.sent
}

// agree forgets what the room will not ask for, and returns the agreed tick.
func (c *checksums) agree() int64 {
	c.agreed = max(c.agreed, min(c.released, c.sent))
	c.sums.First = c.agreed
	return c.agreed
}

// newest returns the newest verified tick.
func (c *checksums) newest() int64 { return c.sums.End - 1 }

// of returns this client's checksum of a tick, if it still has it.
func (c *checksums) of(tick int64) (checksum uint64, known bool) {
	if !c.sums.Has(tick) {
		return 0, false
	}
	return *c.sums.At(tick), true
}

// send sends the whole batches, or all that there is if no more will follow soon.
func (c *checksums) send(l *line, rate int, final bool) {
	batch := int64(max(rate/batchesPerSecond, 1))
	last := c.newest() / batch * batch
	if final || c.over > 0 || l.now-c.sentAt > batchPatience {
		last = c.newest()
	}
	for c.sent < last {
		m := &c.message
		*m = wire.Checksums{First: c.sent + 1, Sums: m.Sums[:0], Over: c.over}
		for c.sent < last && len(m.Sums) < wire.MaxBatch {
			c.sent++
			m.Sums = append(m.Sums, *c.sums.At(c.sent))
		}
		l.send(m)
		c.sentAt = l.now
	}
}
