package room

import (
	"cmp"
	"fmt"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// Disconnected says that a connection has ended. Unless that is final, its
// client may come back.
func (r *Room) Disconnected(now time.Duration, c *Conn, final bool) {
	r.setTime(now)
	if c.open() {
		r.detach(c, final, "")
	}
}

func (r *Room) detach(c *Conn, final bool, reason string) {
	m := c.machine
	m.conn, m.lastAck = nil, -1
	if c.down.flowing {
		m.lastAck = c.down.ack
	}
	c.requests.failAll()
	c.outbox = wire.Outbox{}
	if final || m.looks {
		m.parted = true
		r.quit(m, cmp.Or(reason, "the player left"))
	}
}

// quit is the one way out of the room, for a machine without a connection.
// seat.go says what follows in each phase.
func (r *Room) quit(m *machine, reason string) {
	r.withdrawCommands(m)
	r.roster.remove(m, reason)
}

// close ends a connection. After Timeout, Replaced and Moved its client may come back.
func (r *Room) close(c *Conn, code wire.Code, reason string) {
	if c.open() {
		r.detach(c, code != wire.Timeout && code != wire.Replaced && code != wire.Moved, reason)
		c.link.Close(code, wire.Reason(reason))
	}
}

// kick closes a connection for a cause that an operator should hear of.
func (r *Room) kick(c *Conn, code wire.Code, format string, args ...any) {
	if c.open() {
		reason := wire.Reason(fmt.Sprintf(format, args...))
		r.event(Event{Kind: Kicked, Tick: r.log.newest(), Slot: c.Slot(), Code: code, Reason: reason})
		r.close(c, code, reason)
	}
}

// expel throws a machine out, whether it is connected or not.
func (r *Room) expel(m *machine, code wire.Code, reason string) {
	if m.conn != nil {
		r.kick(m.conn, code, "%s", reason)
	} else {
		r.quit(m, wire.Reason(reason))
	}
}

// expire gives up on silent connections, and on machines that stay away.
func (r *Room) expire(elapsed time.Duration) {
	for _, m := range r.roster.machines {
		switch {
		case m.gone:
		case m.conn == nil && r.phase == wire.Ended && r.result.Outcome == wire.Stopped:
			r.quit(m, "") // the server will not be there for it
		case m.looks && r.awake-m.conn.openedAt > r.config.Timeout:
			r.close(m.conn, wire.Done, "")
		case r.phase == wire.Ended && r.awake-r.phaseSince > r.stay(m):
			if m.conn != nil {
				r.close(m.conn, wire.Gone, "the match is over")
			}
			r.quit(m, "")
		case !r.term.quorum.holds && r.phase != wire.Ended: // it may be the room that is cut off
		case !m.vanished && r.awake-max(m.heardAt, m.excusedAt) > r.config.Timeout:
			if m.conn != nil {
				r.kick(m.conn, wire.Timeout, "the server heard nothing for %v", r.config.Timeout)
			}
			r.roster.vanish(m)
			m.hold = r.config.Hold
		case m.vanished && r.phase != wire.Paused: // players pause to wait for one another
			m.hold -= elapsed
			if m.hold < 0 {
				r.quit(m, fmt.Sprintf("the player was away for %v", r.config.Timeout+r.config.Hold))
			}
		}
	}
}
