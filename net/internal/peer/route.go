package peer

import (
	"fmt"
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// stagger is the head start of each server over the next.
	stagger = 250 * time.Millisecond
	// lonely is how long a client that was sent away waits alone at another server.
	lonely = time.Second
	// dwell is how long a client stays with a room that sends it away, once it has found no other.
	dwell = 2500 * time.Millisecond

	graceAtFullLoss, maxGrace = 1200 * time.Millisecond, 400 * time.Millisecond
)

// route is where a client looks for its match. All clients of a match have one order of servers:
// its own, and then its successors. Each goes to the first that answers, and on to an earlier one
// if that does too, so that they end up together. A server at which they fail goes to the end.
type route struct {
	servers []string // by URL; the first is that of the latest welcome
	failed  []string // since then, in that order
	at      string   // that of the present link
	roams   bool     // the room has sealed the match, so others could take it

	dismissed bool          // the room has asked its clients to leave
	stayUntil time.Duration // even so
	waiting   bool          // in a muster, on this link
	calmAt    time.Duration // when it last had no reason to look

	// Why it has had no luck so far.
	muster  wire.Muster
	refusal map[string]error
}

func (r *route) learn(successors []string) {
	servers := r.servers[:1:1]
	for _, url := range slices.Concat(successors, r.servers) {
		if !slices.Contains(servers, url) && len(servers) <= 2*wire.MaxSuccessors {
			servers = append(servers, url)
		}
	}
	r.servers, r.roams = servers, true
}

// rank returns a server's place in the order.
func (r *route) rank(url string) int {
	if i := slices.Index(r.failed, url); i >= 0 {
		return len(r.servers) - len(r.failed) + i
	}
	rank := 0
	for _, other := range r.servers[:max(slices.Index(r.servers, url), 0)] {
		if !slices.Contains(r.failed, other) {
			rank++
		}
	}
	return rank
}

func (r *route) fail(url string) {
	r.failed = append(slices.DeleteFunc(r.failed, func(other string) bool { return other == url }), url)
}

func (r *route) mustered(m *wire.Muster) {
	r.waiting = true
	if m.Needed > 0 {
		r.muster = *m
	}
}

// arrive notes a welcome. moved says that it is another room's.
func (r *route) arrive(now time.Duration, moved bool) {
	stayUntil := time.Duration(0)
	if r.dismissed && !moved {
		stayUntil = now + dwell
	}
	others := slices.DeleteFunc(r.servers, func(url string) bool { return url == r.at })
	*r = route{servers: slices.Insert(others, 0, r.at), at: r.at, roams: r.roams, stayUntil: stayUntil, calmAt: now}
}

// explain adds to the server's silence why the match has not gone on elsewhere.
func (r *route) explain() string {
	if m := r.muster; m.Needed > 0 {
		return fmt.Sprintf(", and no majority is left: %d of the %d machines that it takes have reached another", m.Here, m.Needed)
	}
	for _, url := range r.servers {
		if err := r.refusal[url]; err != nil {
			return ", and another refuses the match: " + err.Error()
		}
	}
	return ""
}

// roaming reports whether the client may look for its match at other servers.
func (p *Peer[W, I]) roaming() bool { return p.route.roams && p.result == nil }

// Servers returns the URLs that [Peer.Wants] may be true of.
func (p *Peer[W, I]) Servers() []string { return p.route.servers }

// WantsLink reports whether the driver should dial any of them.
func (p *Peer[W, I]) WantsLink() bool { return slices.ContainsFunc(p.route.servers, p.Wants) }

// Wants reports whether the driver should dial a server. The peer may still have a link
// that has only gone quiet, so the driver asks again once the new one is there:
// after an outage the old one is back sooner, and after a change of address never.
func (p *Peer[W, I]) Wants(url string) bool {
	l, r := &p.line, &p.route
	due := l.awake-r.calmAt >= time.Duration(r.rank(url))*stagger
	switch {
	case p.parting != staying || l.state == Closed:
		return false
	case !p.roaming():
		return url == r.servers[0] && p.cutOff()
	case p.cutOff():
		return due
	case l.state == Connecting:
		return r.waiting && r.rank(url) < r.rank(r.at) && due
	}
	return p.dismissed() && url != r.at && due
}

// Grace returns how long the driver should keep a new link before it asks again.
// That link shows that the network is back. The old one is then heard within a heartbeat or,
// the more it was losing, a few, and that is far sooner than a lossy greeting ends.
// It is the same for every server, so that they keep their order.
func (p *Peer[W, I]) Grace() time.Duration {
	if p.line.state != Connected || !p.cutOff() {
		return 0
	}
	return min(time.Duration(p.sync.lossDown)*graceAtFullLoss/whole, maxGrace)
}

func (p *Peer[W, I]) cutOff() bool {
	return p.line.state == Reconnecting || p.joined && p.line.doubtful(p.welcome.Timeout, wire.Tick.Duration(p.game.TickRate))
}

func (p *Peer[W, I]) dismissed() bool {
	return p.route.dismissed && p.line.state == Connected && p.line.awake >= p.route.stayUntil
}

// steer keeps the order of the servers up to date.
func (p *Peer[W, I]) steer() {
	l, r := &p.line, &p.route
	switch {
	case !p.roaming():
	case p.dismissed() || r.waiting && p.cutOff():
		r.fail(r.at)
		r.waiting = false
	case r.waiting && r.dismissed && r.muster.Here < 2 && l.awake-l.linkAt > lonely && r.rank(r.at) < len(r.servers)-1:
		// The others were sent away at the same moment, so they are elsewhere, and playing.
		r.fail(r.at)
		r.calmAt = l.awake
	case l.state == Connected && !p.cutOff():
		r.calmAt, r.failed = l.awake, nil
	}
}

// Seeks returns the client's term, and whether it has found no server for so long that the
// game should be asked for one.
func (p *Peer[W, I]) Seeks() (term wire.Term, lost bool) {
	r := &p.route
	patience := time.Duration(len(r.servers))*stagger + time.Second/2
	if len(r.servers) == 1 && p.dismissed() {
		patience = 0
	}
	return p.welcome.Term, p.roaming() && p.parting == staying && !r.waiting && (p.cutOff() || p.dismissed()) && p.line.awake-r.calmAt >= patience
}

// Suggest adds a server to the end of the order.
func (p *Peer[W, I]) Suggest(url string) {
	if r := &p.route; !slices.Contains(r.servers, url) {
		r.servers = append(r.servers[:min(len(r.servers), 2*wire.MaxSuccessors):min(len(r.servers), 2*wire.MaxSuccessors)], url)
	}
}

// Refused says that a server will not have the client. It ends the match unless another might.
func (p *Peer[W, I]) Refused(url string, why *wire.Error) {
	r := &p.route
	if r.refusal == nil {
		r.refusal = map[string]error{}
	}
	r.refusal[url] = why
	r.fail(url)
	hopeful := slices.ContainsFunc(r.servers, func(url string) bool { return r.refusal[url] == nil })
	if p.line.state == Reconnecting && (!p.roaming() || !hopeful && !p.config.Suggests) {
		p.fail(why.Code, why)
	}
}
