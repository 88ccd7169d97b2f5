package peer

import (
	"cmp"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Roster is the room as it last said.
type Roster struct {
	wire.Roster
	Profiles []match.Profile // by slot
	Settings []byte
}

// lobby is what the client knows of the room outside its ticks.
type lobby struct {
	roster     *Roster       // never changed once it is there
	seated     []wire.Seated // by slot
	toldLoaded int64         // the edition whose data the room has heard of, on this link

	ping   int
	pingAt time.Duration
}

// Roster returns the newest roster, which must not be changed, or nil if none has come.
func (p *Peer[W, I]) Roster() *Roster {
	l := &p.lobby
	if l.roster != nil && l.roster.Rematch && p.line.state == Closed && !p.config.Look {
		last := *l.roster // a room that closes sends none to say so
		last.Rematch = false
		l.roster = &last
	}
	return l.roster
}

// Slots returns those of the local players.
func (p *Peer[W, I]) Slots() []int { return wire.Slots(p.welcome.Slots) }

func (p *Peer[W, I]) takeSeated(m *wire.Seated) *wire.Error {
	if m.Slot >= len(p.lobby.seated) {
		return wire.Errorf(wire.Protocol, "a profile for slot %d of %d", m.Slot, len(p.lobby.seated))
	}
	p.lobby.seated[m.Slot] = *m
	return nil
}

// takeRoster ends an update, of which the settings and profiles have come before.
func (p *Peer[W, I]) takeRoster(m *wire.Roster) *wire.Error {
	l := &p.lobby
	if len(m.Seats) != len(l.seated) {
		return wire.Errorf(wire.Protocol, "a roster of %d seats, for %d slots", len(m.Seats), len(l.seated))
	}
	profiles := make([]match.Profile, len(m.Seats))
	for slot, seat := range m.Seats {
		profiles[slot] = l.seated[slot].Profile
		if seat.State != wire.Free && m.Departed>>slot&1 == 0 {
			p.cast.who[slot] = l.seated[slot]
		}
		switch was := l.roster != nil && l.roster.Seats[slot].Lagging; {
		case seat.Lagging && !was:
			p.news.tell(Lagging, m.Tick, slot)
		case was && !seat.Lagging:
			p.news.tell(Recovered, m.Tick, slot)
		}
	}
	l.roster = &Roster{*m, profiles, p.welcome.Setup.Settings}
	p.news.roster = m
	return nil
}

func (p *Peer[W, I]) takeStart(m *wire.Start) *wire.Error {
	if m.Profiles != nil && len(m.Profiles) != p.welcome.Setup.Slots {
		return wire.Errorf(wire.Protocol, "%d profiles, for %d slots", len(m.Profiles), p.welcome.Setup.Slots)
	}
	if p.start == nil {
		p.start = m
		if m.Profiles != nil && p.welcome.First == 0 {
			p.session = nil // Init has run without them
		}
	}
	return nil
}

// Setup returns what Init gets, as far as that is known.
func (p *Peer[W, I]) Setup() match.Setup {
	s := p.welcome.Setup
	if p.start != nil {
		s.Profiles, s.DataHash = p.start.Profiles, p.start.DataHash
	}
	if p.prepared() {
		s.Data = p.data.data
	}
	return s
}

// prepared reports whether the game has its data for the room's settings.
func (p *Peer[W, I]) prepared() bool { return p.data.has(p.welcome.Edition) }

// prepare has the game's data loaded, and then tells the room its hash.
func (p *Peer[W, I]) prepare() {
	d, edition := &p.data, p.welcome.Edition
	switch {
	case d.load == nil || p.config.Look:
	case d.failed == edition:
		// In a lobby the host may choose again.
		if (!p.welcome.Lobby || p.start != nil) && p.parting == staying {
			p.err = cmp.Or(p.err, d.failure)
			p.parting, p.partingAt = packing, p.line.awake
		}
	case d.loaded != edition:
		d.want(edition, p.welcome.Setup.Settings, func() {
			if p.welcome.Lobby && edition == p.welcome.Edition {
				p.news.refuse(0, p.welcome.Slot, wire.ForSetup, wire.Reason(d.failure.Error()))
			}
		})
	case p.lobby.toldLoaded != edition:
		p.lobby.toldLoaded = edition
		p.line.send(&wire.Prepared{Edition: edition, Hash: d.data.Hash})
	}
}

// sendPing tells the room the round trip while no ticks pass, when it has changed enough to show.
func (p *Peer[W, I]) sendPing() {
	l, ping := &p.lobby, int(min(max(p.sync.roundTrip.Milliseconds(), 1), 9999))
	stands := p.sync.held || p.result != nil
	if stands && p.sync.synced() && p.welcome.Features.Has(wire.Rosters) && !p.config.Spectate &&
		abs(int64(ping-l.ping)) > int64(l.ping/10) && (l.ping == 0 || p.line.now-l.pingAt > time.Second) {
		l.ping, l.pingAt = ping, p.line.now
		p.line.send(&wire.Ping{Milliseconds: ping})
	}
}
