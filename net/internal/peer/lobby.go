package peer

import (
	"cmp"
	"fmt"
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
	roster   *Roster // never changed once it is there
	profiles []match.Profile

	// The game's data is of this edition of the settings, or is being loaded for it, or cannot be.
	data                    match.Data
	loaded, loading, failed int64
	failure                 error
	toldLoaded              int64 // on this link

	ping   int
	pingAt time.Duration
}

// Roster returns the newest roster, which must not be changed, or nil if none has come.
func (p *Peer[W, I]) Roster() *Roster { return p.lobby.roster }

// Slots returns those of the local players.
func (p *Peer[W, I]) Slots() []int { return wire.Slots(p.welcome.Slots) }

func (p *Peer[W, I]) takeSeated(m *wire.Seated) *wire.Error {
	if m.Slot >= len(p.lobby.profiles) {
		return wire.Errorf(wire.Protocol, "a profile for slot %d of %d", m.Slot, len(p.lobby.profiles))
	}
	p.lobby.profiles[m.Slot] = m.Profile
	return nil
}

// takeRoster ends an update, of which the settings and profiles have come before.
func (p *Peer[W, I]) takeRoster(m *wire.Roster) *wire.Error {
	l := &p.lobby
	if len(m.Seats) != len(l.profiles) {
		return wire.Errorf(wire.Protocol, "a roster of %d seats, for %d slots", len(m.Seats), len(l.profiles))
	}
	for slot, seat := range m.Seats {
		switch was := l.roster != nil && l.roster.Seats[slot].Lagging; {
		case seat.Lagging && !was:
			p.news.tell(Lagging, m.Tick, slot)
		case was && !seat.Lagging:
			p.news.tell(Recovered, m.Tick, slot)
		}
	}
	l.roster = &Roster{*m, append([]match.Profile(nil), l.profiles...), p.welcome.Setup.Settings}
	p.news.roster = m
	return nil
}

func (p *Peer[W, I]) takeStart(m *wire.Start) *wire.Error {
	if m.Profiles != nil && len(m.Profiles) != p.welcome.Setup.Slots {
		return wire.Errorf(wire.Protocol, "%d profiles, for %d slots", len(m.Profiles), p.welcome.Setup.Slots)
	}
	if p.start == nil {
		p.start = m
		if m.Profiles != nil {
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
		s.Data = p.lobby.data
	}
	return s
}

// prepared reports whether the game has its data for the room's settings.
func (p *Peer[W, I]) prepared() bool {
	return p.runner.Load == nil || p.lobby.loaded == p.welcome.Edition
}

// prepare has the game's data loaded on another goroutine, since a map may take longer
// than the room waits for a datagram, and then tells the room its hash.
func (p *Peer[W, I]) prepare() {
	l, edition, settings := &p.lobby, p.welcome.Edition, p.welcome.Setup.Settings
	switch {
	case p.runner.Load == nil || p.config.Look || l.loading != 0:
	case l.failed == edition:
		// In a lobby the host may choose again.
		if (!p.welcome.Lobby || p.start != nil) && p.parting == staying {
			p.err = cmp.Or(p.err, l.failure)
			p.parting, p.partingAt = packing, p.line.awake
		}
	case l.loaded != edition:
		l.loading = edition
		var data match.Data
		var err error
		p.config.Go(func() { data, err = p.runner.Load(settings) }, func() {
			l.loading = 0
			if err == nil {
				l.data, l.loaded = data, edition
				return
			}
			l.failed, l.failure = edition, fmt.Errorf("cannot load the game's data: %w", err)
			if p.welcome.Lobby && edition == p.welcome.Edition {
				p.news.refuse(0, p.welcome.Slot, wire.Reason(l.failure.Error()))
			}
		})
	case l.toldLoaded != edition:
		l.toldLoaded = edition
		p.line.send(&wire.Prepared{Edition: edition, Hash: l.data.Hash})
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
