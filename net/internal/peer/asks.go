package peer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// asks are the client's requests that the room has not answered. They are sent on
// every link until it has, in order, so they survive a lost connection.
type asks struct {
	open   []wire.Ask
	sent   int // of those, on this link
	serial int64
	spoken int64 // the newest serial that was ever sent
}

// add queues a request, in place of any open one that it makes pointless.
func (a *asks) add(ask wire.Ask) (ok bool) {
	i := slices.IndexFunc(a.open, func(old wire.Ask) bool { return replaces(ask, old) })
	if i >= 0 {
		a.open = slices.Delete(a.open, i, i+1)
		if i < a.sent {
			a.sent--
		}
	}
	// Only messages can pile up. The other kinds have their places kept.
	if ask.For == wire.ToSay && len(a.open) >= wire.MaxAsks/2 {
		return false
	}
	a.serial++
	ask.Serial = a.serial
	a.open = append(a.open, ask)
	return true
}

func replaces(ask, old wire.Ask) bool {
	switch ask.For {
	case wire.ToSay:
		return false
	case wire.ToPause, wire.ToResume:
		return old.For == wire.ToPause || old.For == wire.ToResume
	case wire.ForProfile:
		return old.For == ask.For && old.Number == ask.Number
	}
	return old.For == ask.For
}

func (a *asks) send(l *line, features wire.Features) {
	for ; a.sent < len(a.open); a.sent++ {
		if ask := &a.open[a.sent]; features.Has(wire.Answers) {
			l.send(ask)
			a.spoken = ask.Serial
		} else {
			l.send(&wire.Pause{On: ask.For == wire.ToPause})
		}
	}
	// A room that gives no answers cannot tell a repeat from a new request.
	if !features.Has(wire.Answers) {
		a.open, a.sent = a.open[:0], 0
	}
}

// forgetSaid drops the messages that a lost room may have passed on. The next cannot know of
// them, and any other request does no harm twice.
func (a *asks) forgetSaid() {
	a.open = slices.DeleteFunc(a.open, func(ask wire.Ask) bool { return ask.For == wire.ToSay && ask.Serial <= a.spoken })
}

// answer closes a request and all before it, and returns it if it was still open.
func (a *asks) answer(serial int64) (ask wire.Ask, open bool) {
	for a.sent > 0 && a.open[0].Serial <= serial {
		ask, open = a.open[0], a.open[0].Serial == serial
		a.open, a.sent = slices.Delete(a.open, 0, 1), a.sent-1
	}
	return ask, open
}

func (p *Peer[W, I]) takeAnswer(m *wire.Answer) {
	switch ask, open := p.asks.answer(m.Serial); {
	case m.Refusal == "", !open: // a later request has taken its place
	case ask.For == wire.ForRematch:
		p.fail(wire.Left, noRematch(m.Refusal))
	default:
		p.news.refuse(p.stream.tick.Number, p.welcome.Slot, ask.For, m.Refusal)
	}
}

// errOutside is the error of a request from a client that has not joined, or has left.
var errOutside = errors.New("the client is not in a match")

// ask queues a request that needs a feature. What the room refuses comes back as an event.
func (p *Peer[W, I]) ask(feature wire.Features, ask wire.Ask, limit int) error {
	switch {
	case !p.joined || p.parting != staying || p.line.state == Closed:
		return errOutside
	case !p.welcome.Features.Has(feature | wire.Answers):
		return tooOld(feature)
	case p.config.Spectate && ask.For != wire.ForRematch:
		return errors.New("a spectator can only watch")
	case len(ask.Text) > limit:
		return fmt.Errorf("%d bytes are over the limit of %d", len(ask.Text), limit)
	case !p.asks.add(ask):
		return ErrBudget
	}
	return nil
}

func tooOld(lacks wire.Features) *wire.Error {
	return wire.Errorf(wire.BadVersion, "the server is too old for: %v", lacks)
}

// Pause asks the room to pause the match. If it will not, there is a Refused event.
func (p *Peer[W, I]) Pause() {
	if p.config.Spectate {
		p.news.refuse(p.stream.tick.Number, -1, wire.ToPause, "a spectator cannot pause")
		return
	}
	p.asks.add(wire.Ask{For: wire.ToPause})
}

// Resume asks the room to end a pause, whoever began it.
func (p *Peer[W, I]) Resume() {
	if !p.config.Spectate {
		p.asks.add(wire.Ask{For: wire.ToResume})
	}
}

// SetReady says whether the players are ready to start, with the settings that the
// client knows of.
func (p *Peer[W, I]) SetReady(ready bool) error {
	ask := wire.Ask{For: wire.ToBeReady}
	if ready {
		ask.Number = uint64(p.welcome.Edition)
	}
	return p.ask(wire.Lobbies, ask, 0)
}

// SetProfile changes what one of the local players claims.
func (p *Peer[W, I]) SetProfile(player int, claimed string) error {
	if err := p.checkPlayer(player); err != nil {
		return err
	}
	return p.ask(wire.Profiles, wire.Ask{For: wire.ForProfile, Number: uint64(player), Text: claimed}, match.MaxProfileSize)
}

func (p *Peer[W, I]) checkPlayer(player int) error {
	return wire.Within("the local player", player, 0, max(len(p.latches), 1)-1)
}

// SetSettings changes the room's settings, if this client is its host.
func (p *Peer[W, I]) SetSettings(settings []byte) error {
	return p.ask(wire.Lobbies, wire.Ask{For: wire.ForSetup, Text: string(settings)}, match.MaxSettingsSize)
}

// Start starts the match with those who are there, if this client is the room's host.
func (p *Peer[W, I]) Start() error { return p.ask(wire.Lobbies, wire.Ask{For: wire.ToStart}, 0) }

// SetSpeed changes how fast the match runs, if this client is the room's host.
func (p *Peer[W, I]) SetSpeed(speed wire.Speed) error {
	if err := checkSpeed(speed, wire.MinSpeed, wire.MaxSpeed); err != nil {
		return err
	}
	return p.ask(wire.Paces, wire.Ask{For: wire.ForSpeed, Number: uint64(speed)}, 0)
}

// checkSpeed speaks in multiples of the tick rate, as the game does.
func checkSpeed(speed, least, most wire.Speed) error {
	if speed < least || speed > most {
		return fmt.Errorf("the speed must be from %g to %g", float64(least)/float64(wire.NormalSpeed), float64(most)/float64(wire.NormalSpeed))
	}
	return nil
}

// Say sends a message to the players in some slots, or to everyone for none.
func (p *Peer[W, I]) Say(text string, to ...int) error {
	slots, err := wire.Mask(to, p.welcome.Setup.Slots)
	if err != nil {
		return err
	}
	return p.ask(wire.Messages, wire.Ask{For: wire.ToSay, Number: slots, Text: text}, wire.MaxSay)
}

// Rematch asks for another match. From then on the frames are those of a lobby.
func (p *Peer[W, I]) Rematch() error {
	switch {
	case p.again:
		return nil
	case !p.over:
		return errors.New("the match is not over")
	case !p.welcome.Rematch:
		return wire.Errorf(wire.Gone, "the room allows no rematch")
	case p.line.state == Closed:
		return noRematch("the room has closed, or has begun another match")
	}
	err := p.ask(wire.Rematches, wire.Ask{For: wire.ForRematch, Number: uint64(p.welcome.Match)}, 0)
	p.again = err == nil
	return err
}

// noRematch has one code for every cause, since which of them a client learns first is chance.
func noRematch(why string) *wire.Error {
	return wire.Errorf(wire.Gone, "there will be no rematch: %s", why)
}
