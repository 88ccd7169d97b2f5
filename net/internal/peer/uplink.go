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
)

// uplink is the player's inputs on their way to the room. Each is repeated in every
// datagram until the room has it, or its tick is confirmed without it.
type uplink struct {
	match          uint8
	inputs         []wire.Inputs // of each local player
	oldest, newest int64         // of the inputs that were made
	acked          int64
	gap            bool // the room lacks the input after acked, and has later ones

	greeted   bool // a datagram has gone on this link
	sentAt    time.Duration
	sentInput int64
	sentAck   int64
	buf       []byte
}

func (u *uplink) reconnect() { u.acked, u.greeted = 0, false }

// wanted returns the oldest input that the room can still use.
func (u *uplink) wanted(s *stream) int64 { return max(u.acked+1, u.oldest, s.newest+1) }

// due reports whether a datagram should go now.
func (u *uplink) due(l *line, sync *clockSync, s *stream) bool {
	period, since := wire.Tick.Duration(sync.rate), l.now-u.sentAt
	switch {
	case since >= heartbeat || !u.greeted:
		return true
	case sync.started && !sync.held && l.now-sync.heardAt > max(silence, 3*period):
		return false
	case u.newest > u.sentInput:
		return true
	case !sync.synced():
		// Each echo is a sample of the room's clock, and the first few are wanted soon.
		return since >= min(period, heartbeat/4)*3/4
	}
	// With no new input, a repeat or an acknowledgement goes once the next is overdue.
	return since >= period*5/4 && (u.wanted(s) <= u.newest || s.tick.Number != u.sentAck)
}

// send sends a datagram. running says that the game is calling Update.
func (u *uplink) send(l *line, sync *clockSync, s *stream, running, patient bool) {
	up := wire.Up{Match: u.match, Seq: sync.nextSeq(l.now), Ack: s.tick.Number, Missing: s.findGap(), Active: running && sync.synced(), Patient: patient}
	u.buf = up.Append(u.buf[:0])
	switch oldest, size := u.wanted(s), s.shape.InputSize; {
	case oldest > u.newest || len(u.inputs) == 0:
	case u.gap && up.Seq%3 == 0:
		// The redundancy has not reached back to an input that the room waits for.
		newest := min(u.newest, oldest+int64(max(3*wire.Redundancy/(size+5)/len(u.inputs), 2)))
		u.buf = wire.AppendRuns(u.buf, u.inputs, size, oldest, newest, wire.MaxDatagram)
	default:
		u.buf = wire.AppendRuns(u.buf, u.inputs, size, oldest, u.newest, wire.Redundancy)
	}
	l.datagram(u.buf)
	u.greeted, u.sentAt, u.sentInput, u.sentAck = true, l.now, u.newest, up.Ack
}
