package client

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/net/internal/archive"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/spool"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// machine is the part of a peer.Peer that does not depend on the game's types.
type machine interface {
	ConnectTo(now time.Duration, url string, l wire.Link)
	Datagram(now time.Duration, b []byte)
	Message(now time.Duration, lane wire.Lane, message []byte)
	Hint(now time.Duration, key wire.PathKey, b []byte)
	Disconnected(now time.Duration, err error)
	Poll(now time.Duration)
	Leave(now time.Duration)
	Suspend()
	SeatKey() (key wire.Secret, ok bool)
	State() peer.State
	WantsLink() bool
	Servers() []string
	Wants(url string) bool
	Grace() time.Duration
	Refused(url string, why *wire.Error)
	Seeks() (term wire.Term, lost bool)
	Suggest(url string)
	Err() error
	described
}

type described interface {
	Game() match.Game
	Setup() match.Setup
}

// driver gives a client's state machine a lock, a clock, connections and a disk. That
// of a local match has no connections, and no goroutines but its jobs.
type driver struct {
	config  *Config
	log     spool.Log // the machine logs under the lock that Update takes
	files   *archive.Archive
	epoch   time.Time
	timeout time.Duration // after which the machine gives up on a silent server

	welcomed chan struct{}
	wanted   chan struct{}   // signalled while the machine wants a link
	closed   context.Context // ends when the machine has closed
	cancel   context.CancelFunc
	loops    sync.WaitGroup // the goroutines that feed the machine
	jobs     sync.WaitGroup // those that it starts

	mu          sync.Mutex
	match       described
	leave       func()
	machine     machine         // nil in a local match
	ways        map[string]*way // by URL
	first       dialer
	way         *way // of current
	asking      bool // Config.NextServer
	askAt       time.Duration
	current     *attachment
	transport   Transport // of current
	wasWelcomed bool
	heard       time.Duration

	inboxMu sync.Mutex
	inbox   []arrival
}

// attachment passes on what one connection brings, for as long as it is the
// machine's link. One that was replaced may still have a last word.
type attachment struct{ *driver }

// arrival is a datagram that came while the machine was busy. It keeps its time,
// or a long frame would pass for a slow network.
type arrival struct {
	from *attachment
	at   time.Duration
	b    []byte
}

const (
	maxInbox     = 1024
	pollInterval = 50 * time.Millisecond
)

func newDriver(cfg *Config, game string) (*driver, error) {
	d := &driver{
		log: spool.New(cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))), epoch: time.Now(), timeout: cmp.Or(cfg.Timeout, peer.DefaultTimeout),
		config: cfg, ways: map[string]*way{}, welcomed: make(chan struct{}), wanted: make(chan struct{}, 1),
	}
	if cfg.Record != "" {
		if runtime.GOOS == "js" {
			return nil, errors.New("a browser has no folders: leave Config.Record empty, and let the server record")
		}
		if err := replayfile.CheckDir(cfg.Record); err != nil {
			return nil, err
		}
	}
	d.files = archive.New(cfg.Record, cmp.Or(cfg.Room, game), d.log.Logger)
	return d, nil
}

// background is the machine's wire.Go.
func (d *driver) background(work, done func()) {
	d.jobs.Go(func() {
		work()
		d.do(done)
	})
}

func (d *driver) hooks() peer.Hooks {
	if d.files == nil {
		return peer.Hooks{}
	}
	return peer.Hooks{
		Begin: func(tick int64, snapshot []byte) {
			d.files.Begin(d.match.Game(), d.match.Setup(), tick, snapshot, match.LocalPlatform())
		},
		Record:   d.files.Tick,
		Keyframe: d.files.Keyframe,
		Report:   d.files.Report,
		Rematch:  d.files.NextMatch,
	}
}

func (d *driver) now() time.Duration { return time.Since(d.epoch) }

// lock gives the caller the machine, with every datagram so far delivered.
func (d *driver) lock() {
	d.mu.Lock()
	d.deliver()
}

// unlock wakes whoever waits for the state that the machine is now in.
func (d *driver) unlock() {
	defer d.mu.Unlock()
	if d.machine == nil {
		return
	}
	_, seeks := d.machine.Seeks()
	switch state := d.machine.State(); {
	case state == peer.Closed:
		d.cancel()
	case state == peer.Connected && !d.wasWelcomed:
		d.wasWelcomed = true
		close(d.welcomed)
	case seeks || d.machine.WantsLink():
		select {
		case d.wanted <- struct{}{}:
		default:
		}
	}
}

func (d *driver) do(f func()) {
	d.lock()
	defer d.unlock()
	f()
}

func (d *driver) deliver() {
	d.inboxMu.Lock()
	defer d.inboxMu.Unlock()
	for _, a := range d.inbox {
		if a.from == d.current {
			d.heard = a.at
			d.machine.Datagram(a.at, a.b)
		}
	}
	clear(d.inbox)
	d.inbox = d.inbox[:0]
}

// Datagram never waits for a frame to end: QUIC silently drops what is not read.
func (a *attachment) Datagram(b []byte) {
	d, at := a.driver, a.now()
	d.inboxMu.Lock()
	if len(d.inbox) < maxInbox {
		d.inbox = append(d.inbox, arrival{a, at, b})
	}
	d.inboxMu.Unlock()
	if d.mu.TryLock() {
		defer d.unlock()
		d.deliver()
	}
}

func (a *attachment) Message(lane wire.Lane, message []byte) {
	at := a.now()
	a.do(func() {
		if a.current == a {
			a.machine.Message(at, lane, message)
		}
	})
}

// poll keeps the client alive while the game does not call Update.
func (d *driver) poll() {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-d.closed.Done():
			return
		case <-ticker.C:
			d.do(func() { d.machine.Poll(d.now()) })
		}
	}
}

func (d *driver) close() error {
	d.do(d.leave)
	d.loops.Wait()
	d.jobs.Wait()
	defer d.log.Flush()
	return d.files.Close()
}
