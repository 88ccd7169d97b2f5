package room

import (
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Member is one connection of a player or a spectator.
type Member struct {
	link      wire.Link
	seat      *seat // nil for a spectator
	secret    wire.Secret
	reports   bool
	delay     int64 // ticks by which it is kept behind
	closed    bool
	ready     bool // it has sent a datagram, so it has the welcome
	active    bool
	hasWorld  bool // ticks after ack are of use to it
	toldEnd   bool
	toldEndAt time.Duration

	datagrams, messages *rate.Limiter
	heardAt             time.Duration
	seq                 uint16 // of its newest datagram
	seqAt               time.Duration
	received            uint8

	outgoing
	ack, missing int64 // as it last said

	checked    int64    // the newest tick of which it has sent a checksum
	matched    int64    // the newest tick whose checksum was compared
	unmatched  []uint64 // the checksums that end at checked
	strayed    bool     // a spectator's world differs
	strayings  int
	needsTick  int64 // its next snapshot must not be older
	wantsSince time.Duration
	loading    *snapshot
	offered    bool // loading is in the outbox
	refusals   int
	refused    int64 // the id of the last snapshot that it could not load

	requests  []*request
	inbox     wire.Inbox
	outbox    wire.Outbox
	bulkAt    time.Duration // when it last made progress with a request
	reportIDs []int64       // sent, and not yet acknowledged
}

// Slot returns the member's slot, or -1 for a spectator.
func (m *Member) Slot() int {
	if m.seat == nil {
		return -1
	}
	return m.seat.slot
}

// bit returns the member's slot as a mask, which is empty for a spectator.
func (m *Member) bit() uint64 {
	if m.seat == nil {
		return 0
	}
	return m.seat.bit()
}

// seat is a slot and what outlives the connections of its player.
type seat struct {
	slot     int
	taken    bool
	member   *Member
	secret   wire.Secret
	player   string
	platform match.Platform

	takenAt  int64 // the first tick of which its player can have had the world
	starting bool  // will be present on tick 1
	since    int64 // the tick on which it joined; 0 until then
	leaving  bool
	lostAt   time.Duration // while member is nil
	lastAck  int64

	inputs
	commandQueue

	diverged bool // its checksums count for nothing until it is repaired
	inquests int  // that still want its world as it is
	repairs  int
}

func (s *seat) bit() uint64 { return 1 << s.slot }

// Admission is what the driver knows of a client.
type Admission struct {
	// Player, if not empty, identifies the person, who may then take back a
	// slot that has lost its connection without knowing its secret.
	Player string
	// Secret is fresh and unguessable.
	Secret wire.Secret
}

// Knows reports whether a secret is that of a slot or of a spectator.
func (r *Room) Knows(secret wire.Secret) bool {
	return r.seatOf(secret) != nil || r.spectatorOf(secret) != nil
}

func (r *Room) seatOf(secret wire.Secret) *seat {
	return r.findSeat(func(s *seat) bool { return s.taken && !s.leaving && s.secret.Matches(secret) })
}

func (r *Room) findSeat(is func(*seat) bool) *seat {
	for i := range r.seats {
		if is(&r.seats[i]) {
			return &r.seats[i]
		}
	}
	return nil
}

func (r *Room) spectatorOf(secret wire.Secret) *Member {
	for _, m := range r.members {
		if !m.closed && m.seat == nil && m.secret.Matches(secret) {
			return m
		}
	}
	return nil
}

// Join admits a client and welcomes it. After an error, which is a *wire.Error,
// the link is untouched and the driver closes it.
func (r *Room) Join(now time.Duration, link wire.Link, h *wire.Hello, a Admission) (*Member, error) {
	r.setTime(now)
	if err := r.config.Game.Mismatch(&h.Game); err != nil {
		return nil, wire.Errorf(wire.OtherGame, "the room plays another game: the client has %v", err)
	}
	if r.phase >= closing && !r.Knows(h.Secret) || r.Done() || r.phase == ended && r.now-r.phaseSince > linger {
		return nil, wire.Errorf(wire.Gone, "the match is over")
	}
	if h.Spectate && r.seatOf(h.Secret) != nil {
		return nil, wire.Errorf(wire.Protocol, "a player cannot resume as a spectator")
	}
	m := &Member{
		link: link, secret: a.Secret, reports: h.Reports && !h.Spectate, heardAt: r.now, wantsSince: r.now,
		datagrams: rate.NewLimiter(rate.Limit(r.config.DatagramRate), 4*r.config.DatagramRate),
		messages:  rate.NewLimiter(rate.Limit(r.config.MessageRate), 10*r.config.MessageRate),
	}
	var err *wire.Error
	if h.Spectate {
		err = r.admitSpectator(m, h)
	} else {
		err = r.admitPlayer(m, h, a)
	}
	if err != nil {
		return nil, err
	}
	r.members, r.visited = append(r.members, m), true
	if m.seat != nil {
		r.learnSchema(&h.Game)
	}

	// Only a player's secret proves that its world is of this match.
	from := int64(0)
	if h.Resuming() && h.Confirmed > 0 {
		if from = h.Confirmed; m.seat == nil {
			from = -1
		}
	}
	if r.log.Has(from) && h.Checked <= from {
		r.restart(m, from)
		m.checked, m.matched = h.Checked, h.Checked
	}
	m.horizon = max(r.log.First, m.ack)
	w := wire.Welcome{
		Slot: m.Slot(), Secret: m.secret, Setup: r.config.Setup, Ticks: r.config.Ticks,
		Newest: r.horizon(m), Snapshot: !m.hasWorld,
		Tolerance: r.config.Tolerance, MaxAhead: r.config.MaxAhead, Timeout: r.config.Timeout,
		MaxCommand: r.config.MaxCommand, CommandBudget: r.config.CommandBudget, MaxSnapshot: r.config.MaxSnapshot,
	}
	if m.seat != nil {
		w.Received, w.Applied = m.seat.submitted, m.seat.applied
	}
	r.send(m, &w)
	return m, nil
}

func (r *Room) admitSpectator(m *Member, h *wire.Hello) *wire.Error {
	if old := r.spectatorOf(h.Secret); old != nil {
		r.close(old, wire.Replaced, "the client has connected again")
	}
	if _, spectators := r.census(); spectators >= r.config.MaxSpectators {
		return wire.Errorf(wire.Full, "the room is full: it takes %d spectators", r.config.MaxSpectators)
	}
	if most := max(r.config.History, r.config.SpectatorDelay); h.Delay > most {
		return wire.Errorf(wire.Limit, "a spectator's delay of %v is over the limit of %v", h.Delay, most)
	}
	m.delay = r.ticks(max(h.Delay, r.config.SpectatorDelay))
	return nil
}

func (r *Room) admitPlayer(m *Member, h *wire.Hello, a Admission) *wire.Error {
	same := r.findSeat(func(s *seat) bool { return s.taken && !s.leaving && s.player == a.Player && a.Player != "" })
	s := r.seatOf(h.Secret)
	switch {
	case s != nil:
		if s.member != nil {
			r.close(s.member, wire.Replaced, "the client has connected again")
		}
		m.secret = s.secret
	case h.Resuming():
		return wire.Errorf(wire.Gone, "the slot is no longer held")
	case same != nil && same.member != nil && r.now-same.member.heardAt < stale:
		return wire.Errorf(wire.Denied, "this player is in the room already")
	case same != nil:
		if s = same; s.member != nil {
			r.close(s.member, wire.Replaced, "the player has connected again")
		}
		r.withdrawCommands(s)
		s.diverged, s.starting = false, false
		s.forgetInputs(r.confirmed())
		s.drop = r.present(s)
	case r.phase != lobby && r.config.NoLateJoin:
		return wire.Errorf(wire.Full, "the match has started, and takes no more players")
	default:
		if s = r.findSeat(func(s *seat) bool { return !s.taken }); s == nil {
			return wire.Errorf(wire.Full, "the room is full: all %d slots are taken", len(r.seats))
		}
		*s = seat{slot: s.slot, taken: true, takenAt: r.confirmed(), player: a.Player, inputs: newInputs(&r.config), commandQueue: newCommandQueue(&r.config)}
	}
	m.seat, s.member, s.secret, s.platform = s, m, m.secret, h.Platform
	return nil
}

// stale is how long a connection must have been silent before its player can
// take the slot back without the secret, as a restarted program has to.
const stale = time.Second

// restart makes m's ticks and commands follow this tick.
func (r *Room) restart(m *Member, tick int64) {
	m.hasWorld, m.ack, m.missing = true, tick, tick
	m.checked, m.matched, m.unmatched = tick, tick, m.unmatched[:0]
	m.streamed, m.commandsTo, m.sentTick = tick, tick, tick
	forget := func(commands []*command) {
		for _, c := range commands {
			c.sent, c.have = c.sent&^m.bit(), c.have&^m.bit()
		}
	}
	forget(r.pending)
	for t := tick + 1; t < r.log.End; t++ {
		forget(r.log.At(t).commands)
	}
}

// Disconnected says that m's connection has ended. Unless that is final, a
// player's slot is held for it.
func (r *Room) Disconnected(now time.Duration, m *Member, final bool) {
	r.setTime(now)
	if !m.closed {
		r.detach(m, final)
	}
}

func (r *Room) detach(m *Member, final bool) {
	m.closed = true
	m.loading, m.outbox, m.inbox = nil, wire.Outbox{}, wire.Inbox{}
	if s := m.seat; s != nil {
		s.member, s.lostAt, s.lastAck = nil, r.now, min(m.ack, m.matched)
		s.leaving = final
	}
}

// close ends m's connection. After Timeout and Replaced its slot is held.
func (r *Room) close(m *Member, code wire.Code, reason string) {
	if !m.closed {
		r.detach(m, code != wire.Timeout && code != wire.Replaced)
		m.link.Close(code, wire.Reason(reason))
	}
}

// kick closes m for a fault of its own.
func (r *Room) kick(m *Member, code wire.Code, format string, args ...any) {
	if !m.closed {
		reason := wire.Reason(fmt.Sprintf(format, args...))
		r.close(m, code, reason)
		r.event(Event{Kind: Kicked, Tick: r.confirmed(), Slot: m.Slot(), Code: code, Reason: reason})
	}
}

// expire gives up on silent connections, and on slots whose players stay away.
func (r *Room) expire() {
	for _, m := range r.members {
		if r.now-m.heardAt > r.config.Timeout {
			r.kick(m, wire.Timeout, "the server heard nothing for %v", r.config.Timeout)
		}
	}
	for i := range r.seats {
		s := &r.seats[i]
		hold := r.config.Hold
		if r.phase == lobby {
			hold = min(hold, r.config.Timeout) // others may be waiting for the slot
		}
		if s.taken && s.member == nil && r.now-s.lostAt > hold {
			s.leaving = true
		}
		if s.leaving && s.since == 0 {
			r.free(s)
		}
	}
}

func (r *Room) free(s *seat) {
	r.withdrawCommands(s)
	*s = seat{slot: s.slot}
}

func (r *Room) present(s *seat) bool { return r.log.At(r.confirmed()).tick.Present&s.bit() != 0 }

func (r *Room) send(m *Member, message wire.Message) {
	if !m.closed {
		r.codec.Send(m.link, message)
	}
}
