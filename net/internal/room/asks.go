package room

import (
	"fmt"
	"slices"

	"golang.org/x/time/rate"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// What a machine asks for may reach every other, so it pays for that in bytes.
	askRate, askBurst = 4 << 10, 64 << 10 // a second, and at once
	askOverhead       = 512
	// maxChatBacklog is how much a client may have left unread and still be sent a message.
	maxChatBacklog = 256 << 10
)

// asks remembers what became of a machine's requests. It repeats those that a lost
// connection left unanswered, which must not happen twice.
type asks struct {
	newest   int64
	refusals []wire.Answer // the latest
	pace     *rate.Limiter
}

func newAsks() asks { return asks{pace: rate.NewLimiter(askRate, askBurst)} }

// answer has grant called for a request that is new, and returns the answer to any.
func (a *asks) answer(serial int64, grant func() (refusal string)) wire.Answer {
	if serial > a.newest {
		a.newest = serial
		if refusal := grant(); refusal != "" {
			a.refusals = append(a.refusals[max(len(a.refusals)-wire.MaxAsks+1, 0):], wire.Answer{Serial: serial, Refusal: refusal})
		}
	}
	if i := slices.IndexFunc(a.refusals, func(r wire.Answer) bool { return r.Serial == serial }); i >= 0 {
		return a.refusals[i]
	}
	return wire.Answer{Serial: serial}
}

func (r *Room) takeAsk(c *Conn, ask *wire.Ask) {
	answer := c.machine.asks.answer(ask.Serial, func() string { return r.grant(c.machine, ask) })
	c.send(&answer)
}

// grant does what a machine asks for, or returns why not.
func (r *Room) grant(m *machine, ask *wire.Ask) (refusal string) {
	switch ask.For {
	case wire.NoMoreResult:
		m.hasResult = m.hasResult || r.phase == wire.Ended && int64(ask.Number) == r.match
		return ""
	case wire.ForRematch:
		return r.wishRematch(m, int64(ask.Number))
	}
	switch {
	case m.watches:
		return "a spectator can only watch"
	case ask.For == wire.ToResume:
		r.wishPause(false, m)
		return ""
	case !m.asks.pace.AllowN(r.clock(), len(ask.Text)+askOverhead):
		return fmt.Sprintf("too many requests and messages: the limit is %d a second, and fewer if they are long", askRate/askOverhead)
	}
	switch ask.For {
	case wire.ToPause:
		return r.askPause(m)
	case wire.ToSay:
		return r.say(m, ask.Number, ask.Text)
	case wire.ForProfile:
		return r.setProfile(m, ask.Number, ask.Text)
	case wire.ToBeReady:
		// One that is ready for settings that have changed since is simply not ready, unless
		// the changes were its own, and it had yet to hear of them.
		m.readyFor = min(int64(ask.Number), r.lobby.edition)
		if m.readyFor > 0 && m.readyFor >= m.chose[0] {
			m.readyFor = max(m.readyFor, m.chose[1])
		}
		r.roster.edition++
		return ""
	}
	switch {
	case !r.config.Lobby:
		return "the room has no lobby, and so no host"
	case m != r.roster.host():
		return "only the host can do that"
	case ask.For == wire.ToStart:
		return r.force()
	case ask.For == wire.ForSetup:
		if m.chose[1] != r.lobby.edition {
			m.chose[0] = r.lobby.edition
		}
		refusal = r.setSettings([]byte(ask.Text))
		m.chose[1] = r.lobby.edition
		return refusal
	case !r.config.HostSpeed:
		return "the room's speed is the server's to choose"
	}
	return r.setSpeed(wire.Speed(min(ask.Number, 1<<16)))
}

// say passes a message on to the players in some slots, or to everyone for none. It is
// in no tick, so one who is between connections misses it.
func (r *Room) say(m *machine, to uint64, text string) (refusal string) {
	if hook := r.config.Hooks.Message; hook != nil && len(text) <= wire.MaxSay {
		var err error
		if text, err = hook(m.slot(), m.seats[0].player, to, text); err != nil {
			return "the message was refused: " + err.Error()
		}
	}
	if len(text) > wire.MaxSay {
		return fmt.Sprintf("a message of %d bytes is over the limit of %d", len(text), wire.MaxSay)
	}
	for c := range r.roster.conns() {
		// To a delayed spectator it would be news from its future.
		hears := to&c.machine.slots() != 0 || to == 0 && c.machine.delay == 0 && !c.machine.looks
		if hears && c.machine.features.Has(wire.Messages) && c.link.Backlog(wire.Control) < maxChatBacklog {
			c.send(&wire.Said{Slot: m.slot(), Text: text})
		}
	}
	return ""
}
