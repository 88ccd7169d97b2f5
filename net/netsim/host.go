package netsim

import (
	"encoding/binary"
	"slices"
	"strconv"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/seal"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// host is a server.
type host[W any, I comparable] struct {
	run     *run[W, I]
	url     string
	process *process
	ends    []*end

	dead, draining bool
	reign          *reign[W, I] // its newest room
	finished       []string     // the ids of matches
}

// reign is one room on a server.
type reign[W any, I comparable] struct {
	host    *host[W, I]
	room    *room.Room
	dead    bool  // with its server
	founded int64 // the newest tick that it took over
	deposed int64 // its newest tick when another room had the match, or 0
}

func (g *reign[W, I]) term() int64 {
	_, term := g.room.Match()
	return term
}

// open makes the first room, or for a hello one that waits for its match.
func (h *host[W, I]) open(hello *wire.Hello) (g *reign[W, I], err error) {
	r := h.run
	g, rules, process := &reign[W, I]{host: h}, r.rules, h.process
	if r.config.Servers > 0 {
		rules.Fleet = &room.Fleet{
			Key: seal.Key("netsim"), Successors: h.successors,
			Clock: func() time.Time { return time.Unix(1e9, 0).Add(r.clock.now) },
		}
		rules.Hooks = g.hooks()
		rules.Go = func(work, done func()) { r.job(process, 0, work, g.alive(done)) }
	}
	if hello == nil {
		g.room, err = room.New(rules, 0)
	} else {
		g.room, err = room.Muster(rules, hello.Term.Match, r.clock.now)
	}
	h.reign, r.fleet.reigns = g, append(r.fleet.reigns, g)
	return g, err
}

// successors returns the other servers, from the next one on.
func (h *host[W, I]) successors() (urls []string) {
	hosts := h.run.hosts
	for i := range len(hosts) - 1 {
		urls = append(urls, hosts[(slices.Index(hosts, h)+1+i)%len(hosts)].url)
	}
	return urls
}

func (g *reign[W, I]) alive(f func()) func() {
	return func() {
		if !g.dead {
			f()
		}
	}
}

// hooks pass on to the oracle what the room with the match does.
func (g *reign[W, I]) hooks() room.Hooks {
	r := g.host.run
	if r.fleet.hooks == nil {
		r.fleet.hooks = new(r.rules.Hooks) // the rules will be those of the first room
	}
	run, hooks := r.fleet.hooks, *r.fleet.hooks
	hooks.Started = func() { r.sawFounding(g) }
	hooks.Record = func(t *match.Tick, checksum uint64, agreed bool) {
		if r.crown(g) {
			r.recorded = r.recorded[:min(t.Number-1, int64(len(r.recorded)))]
			run.Record(t, checksum, agreed)
		}
	}
	hooks.Event = func(e room.Event) {
		if e.Kind != room.Kicked && e.Kind != room.Stays && r.crown(g) {
			run.Event(e)
		}
	}
	hooks.Finished = func(s room.Summary) {
		if !s.Elsewhere {
			g.host.finished = append(g.host.finished, s.Match)
		}
		if r.sawResult(s); r.crown(g) {
			r.recorded = r.recorded[:min(max(s.Tick, g.room.Stats().Tick), int64(len(r.recorded)))]
			run.Finished(s)
		}
	}
	hooks.Rematch = func() {
		if g == r.reign {
			run.Rematch()
		}
	}
	return hooks
}

func (g *reign[W, I]) advance() {
	r := g.host.run
	g.room.Advance(r.clock.now)
	if !g.room.Done() {
		r.clock.after(g.room.Due()-r.clock.now, g.alive(func() { g.host.process.do(g.alive(g.advance)) }))
	} else if g.host.draining {
		g.host.kill(2 * time.Second)
	}
}

// kill ends the server's process, and starts another after a while unless that is 0.
func (h *host[W, I]) kill(restart time.Duration) {
	for _, g := range h.run.fleet.reigns {
		g.dead = g.dead || g.host == h
	}
	for _, e := range h.ends {
		e.closed = true
	}
	*h = host[W, I]{run: h.run, url: h.url, process: &process{clock: &h.run.clock}, dead: true}
	if restart > 0 {
		h.run.clock.after(restart, func() { h.dead = false })
	}
}

// accept is the server's side of a client's new connection.
func (h *host[W, I]) accept(e *end, c *Control[W, I]) {
	r, process := h.run, h.process
	var g *reign[W, I]
	var conn *room.Conn
	h.ends = append(slices.DeleteFunc(h.ends, func(e *end) bool { return e.closed }), e)
	e.closed = h.dead
	take := func(b []byte) {
		if conn != nil && !g.dead {
			g.room.Datagram(r.clock.now, conn, b)
		}
	}
	e.onHangUp = func(code wire.Code) {
		c.lastPhase = r.room.Stats().Phase
		if code == wire.Left && conn != nil && g == r.reign {
			r.watchdog.sawQuit(c)
		}
	}
	e.onDatagram = func(b []byte) {
		if process.blocked() {
			process.offer(func() { take(b) })
		} else {
			take(b)
		}
	}
	e.onClose = func(err *wire.Error) {
		process.do(func() {
			if conn != nil && !g.dead {
				g.room.Disconnected(r.clock.now, conn, err.Code != wire.Timeout)
			}
		})
	}
	e.onMessage = func(lane wire.Lane, b []byte) {
		process.do(func() {
			if conn != nil && !g.dead {
				g.room.Message(r.clock.now, conn, lane, b)
			} else if !e.closed {
				g, conn = h.greet(e, c, b)
			}
		})
	}
}

// greet answers a hello, and returns nil if it is refused.
func (h *host[W, I]) greet(e *end, c *Control[W, I], message []byte) (g *reign[W, I], conn *room.Conn) {
	r := h.run
	hello, err := wire.ParseHello(message)
	if err == nil && r.onlyV1 && !hello.V1 {
		err = wire.Errorf(wire.BadVersion, "the server speaks version 1")
	}
	if err == nil {
		g, err = h.find(hello)
		c.strayed = c.strayed || !c.admitted && err != nil
	}
	if err == nil {
		r.joins++
		var secret wire.Secret
		binary.BigEndian.PutUint64(secret[:], uint64(r.joins))
		conn, err = g.room.Join(r.clock.now, e, hello, room.Admission{Player: strconv.Itoa(c.index), Secret: secret, Address: c.address})
		if g.room.Knows(secret) {
			c.secret = secret
		}
		deposed := g.term() > 0 && g.term() < r.reign.term() // within its lease, it may still confirm ticks
		c.strayed = c.strayed || deposed || !c.admitted && (g != r.reign || r.adrift())
	}
	if refusal, refused := err.(*wire.Error); refused {
		e.Close(refusal.Code, refusal.Reason)
	}
	return g, conn
}

// find returns the room for a hello, as a real server would.
func (h *host[W, I]) find(hello *wire.Hello) (*reign[W, I], error) {
	g := h.reign
	switch {
	case g != nil && (h.run.config.Servers == 0 || !g.room.Done() && (hello.Resuming() || !g.room.Mustering())):
		return g, nil
	case hello.Term.Match == "" || slices.Contains(h.finished, hello.Term.Match):
		return nil, wire.Errorf(wire.Gone, "the match is not here, or is over")
	case h.draining:
		return nil, wire.Errorf(wire.Shutdown, "the server is stopping")
	}
	g, err := h.open(hello)
	if err == nil {
		g.advance()
	}
	return g, err
}
