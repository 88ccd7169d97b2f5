package peer

import (
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// After this much silence, and when there is nothing new, a datagram goes
	// only every heartbeat: a full queue would slow the link's recovery.
	silence   = 150 * time.Millisecond
	heartbeat = 90 * time.Millisecond
	// idle is how long after the last Update a game counts as standing still.
	idle = time.Second
)

// uplink is the player's inputs on their way to the room.
type uplink struct {
	inputs         wire.Inputs
	oldest, newest int64 // of the inputs that were made
	acked          int64
	gap            bool

	sentAt    time.Duration
	sentInput int64
	sentAck   int64
	updatedAt time.Duration
	updated   bool
}

// flush sends whatever is due.
func (p *Peer[W, I]) flush() {
	if p.state != Connected || p.saidGoodbye {
		return
	}
	p.sendDatagram()
	p.sendChecksums()
	p.sendCommands()
	if p.pause != nil {
		p.send(p.pause)
		p.pause = nil
	}
	t := &p.transfers
	p.stats.SentBytes += int64(t.outbox.Feed(&p.codec, p.link))
	if p.leaving && (p.result != nil || !p.owesAnything()) {
		goodbye := wire.Goodbye{}
		if p.err != nil {
			goodbye.Fault = p.err.Error()
		}
		p.send(&goodbye)
		p.saidGoodbye = true
	}
}

// owesAnything reports whether leaving now would lose a command or a snapshot.
func (p *Peer[W, I]) owesAnything() bool {
	t := &p.transfers
	playing := p.err == nil && p.present(&p.stream.tick) && !p.sync.held
	return playing && len(p.commands.unapplied) > 0 || len(t.answers) > 0 || !t.outbox.Empty() || p.link.Backlog(wire.Bulk) > 0
}

func (p *Peer[W, I]) sendDatagram() {
	u, s, size := &p.uplink, &p.stream, p.identity.InputSize
	period, since := wire.Tick.Duration(p.game.TickRate), p.now-u.sentAt
	oldest := max(u.acked+1, u.oldest, s.newest+1)
	switch {
	case since >= heartbeat || !p.sync.started && u.sentAt < p.linkAt:
	case p.sync.started && !p.sync.held && p.now-p.heardAt > max(silence, 3*period):
		return
	case u.newest > u.sentInput:
	case since < period*5/4 && p.sync.synced(), since < min(period, heartbeat/4)*3/4:
		return
	case p.sync.synced() && oldest > u.newest && s.tick.Number == u.sentAck:
		return
	}
	up := wire.Up{
		Seq: p.sync.nextSeq(p.now), Ack: s.tick.Number, Missing: s.findGap(),
		Active: p.sync.synced() && u.updated && p.now-u.updatedAt < idle && !p.leaving,
	}
	p.buf = up.Append(p.buf[:0])
	if u.gap && up.Seq%3 == 0 && oldest <= u.newest {
		// The redundancy has not reached back to an input that the room waits for.
		newest := min(u.newest, oldest+int64(3*wire.Redundancy/(size+5)))
		p.buf = u.inputs.AppendRun(p.buf, size, oldest, newest, wire.MaxDatagram)
	} else if oldest <= u.newest {
		p.buf = u.inputs.AppendRun(p.buf, size, oldest, u.newest, wire.Redundancy)
	}
	p.link.Datagram(p.buf)
	p.stats.SentBytes += int64(len(p.buf))
	u.sentAt, u.sentInput, u.sentAck = p.now, u.newest, up.Ack
}
