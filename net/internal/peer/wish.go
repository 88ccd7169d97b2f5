package peer

import "github.com/lockstep/lockstep/net/internal/wire"

// wish is the player's newest request to pause or to resume. It is sent on every
// link until the room has answered, so it survives a lost connection.
type wish struct {
	wire.Pause
	open bool
	sent bool // on this link
}

func (w *wish) make(on bool) {
	*w = wish{Pause: wire.Pause{On: on, Serial: w.Serial + 1}, open: true}
}

func (w *wish) send(l *line, features wire.Features) {
	if w.open && !w.sent {
		l.send(&w.Pause)
		// A room that gives no answers cannot tell a repeat from a new request.
		w.open, w.sent = features.Has(wire.Answers), true
	}
}

func (w *wish) answer(a *wire.Answer) { w.open = w.open && a.Serial != w.Serial }

// Pause asks the room to pause the match. If it will not, there is a Refused event.
func (p *Peer[W, I]) Pause() {
	if p.config.Spectate {
		p.news.refuse(p.stream.tick.Number, -1, "a spectator cannot pause")
		return
	}
	p.wish.make(true)
}

// Resume asks the room to end a pause, whoever began it.
func (p *Peer[W, I]) Resume() {
	if !p.config.Spectate {
		p.wish.make(false)
	}
}
