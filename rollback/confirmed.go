package rollback

import (
	"fmt"

	"github.com/lockstep/lockstep/sim"
)

// Confirmation is a tick that really happened, with the worlds around it. All of
// it is read-only, and valid only during the call that it is handed to.
type Confirmation[W any, I comparable] struct {
	// Tick is what Step was given, and Match what Init was.
	Tick  *sim.Tick[I]
	Match *sim.Match
	// Previous and Current are the worlds before and after the tick.
	Previous, Current *W
	// Checksum is that of Current.
	Checksum uint64
	// Seam says why Previous may not be the Current of the call before.
	Seam Seam
}

// Seam is a break in the run of confirmed ticks. After one, the ticks may go on
// from any number.
type Seam uint8

// The seams. If several lie between two ticks, the last of this list is told.
const (
	Seamless Seam = iota // the tick follows the one before
	Loaded               // the match went on from a snapshot, as in a repair
	Rewound              // the players went back, and what followed is undone
	Started              // it is the first tick that the watcher sees of this match
)

// String returns the seam in lower case.
func (s Seam) String() string {
	if s > Started {
		return "invalid seam"
	}
	return [...]string{"seamless", "loaded", "rewound", "started"}[s]
}

// OnConfirmed returns a watcher that calls f for each tick once it has been
// simulated with its confirmed inputs, up to the one on which the game is over.
//
// f runs inside [Session.Advance], and so inside a client's Update, which holds
// the client's lock. It must not call the session or the client: note what is to
// be done, and do it after Update.
func OnConfirmed[W any, I comparable](f func(Confirmation[W, I])) Watcher[W] {
	return &follower[W, I]{tell: f}
}

// anySession is a *Session whose input type is left out, as it is from a Watcher.
type anySession interface{ timeWith(*clocks) }

func (*Effects[W, E]) attach(anySession) {}

// follower tells of a seam only with the tick after it. A client opens its session
// at tick 0 even if it will join late or start from a save, and that world is not
// part of what it plays.
type follower[W any, I comparable] struct {
	tell    func(Confirmation[W, I])
	session *Session[W, I]
	seam    Seam
}

func (f *follower[W, I]) attach(s anySession) {
	session, ok := s.(*Session[W, I])
	if !ok {
		panic(fmt.Sprintf("rollback: a watcher for inputs of type %T cannot watch a %T", *new(I), s))
	}
	f.session, f.seam = session, Started
}

func (f *follower[W, I]) beforeStep(*W)       {}
func (f *follower[W, I]) afterStep(*W, int64) {}
func (f *follower[W, I]) skipTo(int64)        { f.seam = max(f.seam, Loaded) }
func (f *follower[W, I]) rewind(int64)        { f.seam = max(f.seam, Rewound) }

func (f *follower[W, I]) verified(tick int64) {
	s := f.session
	before, now := s.history.At(tick-1), s.history.At(tick)
	if before.over {
		return
	}
	now.used.Data = s.data
	c := Confirmation[W, I]{
		Tick: &now.used, Match: &s.match, Current: s.shown.Lend(now.world), Previous: s.shown.Lend(before.world),
		Checksum: s.checksums[len(s.checksums)-1], Seam: f.seam,
	}
	f.seam = Seamless
	f.tell(c)
	s.shown.Recall() // or each snapshot that is queried would keep caches of its own
}
