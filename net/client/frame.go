package client

import (
	"time"

	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/rollback"
)

// Frame is what to draw. Its worlds and events are read-only, and valid until
// the next Update.
type Frame[W any] struct {
	// Previous and Current are the worlds of Tick-1 and Tick. Both are nil until
	// the match has started, or a late joiner has its world.
	Previous, Current *W
	// Blend, from 0 to 1, is how far from Previous to Current the present is.
	Blend float64
	// Tick is the number of Current, which may be predicted.
	Tick int64
	// Paused reports that the match stands still at a player's request.
	Paused bool
	// Over reports that the match has ended, and [Client.Result] is known. If it was
	// completed, Current is its last world, with the checksum that was agreed.
	Over bool
	// Events are what has happened since the last Update.
	Events []Event
	// Correction says whether a rollback has changed what the last Update returned,
	// and how. The smoothers of package view take it.
	Correction rollback.Correction[W]
}

// Event is something to tell the player about. What must affect the world
// reaches the game's Step instead, through sim.Tick. In a pause, a player's going
// is told at once, with the Tick on which Step will hear of it.
type Event struct {
	Kind EventKind
	// Tick is when it happened, and Slot to whom, where that applies.
	Tick int64
	Slot int
	// Text is the reason of [Refused], as one printable line, or the bytes of a
	// [Message], which are another player's and may be anything.
	Text string
	// Request is what was [Refused].
	Request Request
}

// Request is a call that a room may refuse, by the name of its method. Later releases
// may add more.
type Request string

// The requests.
const (
	ToPause       Request = "Pause"
	ToResume      Request = "Resume"
	ToSetReady    Request = "SetReady"
	ToStart       Request = "Start"
	ToSetProfile  Request = "SetProfile"
	ToSetSettings Request = "SetSettings" // also the host's, if this client cannot load their data
	ToSetSpeed    Request = "SetSpeed"
	ToSay         Request = "Say"
)

var requests = map[wire.Want]Request{
	wire.ToPause: ToPause, wire.ToResume: ToResume, wire.ToBeReady: ToSetReady, wire.ToStart: ToStart,
	wire.ForProfile: ToSetProfile, wire.ForSetup: ToSetSettings, wire.ForSpeed: ToSetSpeed, wire.ToSay: ToSay,
}

func publicEvent(e peer.Event) Event {
	event := Event{Kind: eventKinds[e.Kind], Tick: e.Tick, Slot: e.Slot, Text: e.Text}
	if e.Kind == peer.Refused {
		event.Request = requests[e.Asked]
	}
	return event
}

// EventKind says what an [Event] is. Later releases may add more.
type EventKind string

// The kinds of event.
const (
	Started      EventKind = "started"      // this client has its first world
	Joined       EventKind = "joined"       // a player took a slot
	Left         EventKind = "left"         // a player is gone for good
	Dropped      EventKind = "dropped"      // a player lost its connection
	Rejoined     EventKind = "rejoined"     // a dropped player is back
	Paused       EventKind = "paused"       // Slot paused the match, or the room did if that is -1
	Resumed      EventKind = "resumed"      // Slot ended the pause, or the room did
	Desynced     EventKind = "desynced"     // checksums differed
	Repaired     EventKind = "repaired"     // this client's world was replaced by the agreed one
	Disconnected EventKind = "disconnected" // this client lost its connection, and is trying to resume
	Reconnected  EventKind = "reconnected"  // it has resumed
	Refused      EventKind = "refused"      // the room will not do what this client asked, such as pause
	Message      EventKind = "message"      // a player has said something
	Lagging      EventKind = "lagging"      // a player is holding the match up, or its inputs are being replaced
	Recovered    EventKind = "recovered"    // no longer
)

var eventKinds = [...]EventKind{
	peer.Started: Started, peer.Joined: Joined, peer.Left: Left, peer.Dropped: Dropped,
	peer.Rejoined: Rejoined, peer.Paused: Paused, peer.Resumed: Resumed, peer.Desynced: Desynced,
	peer.Repaired: Repaired, peer.Disconnected: Disconnected, peer.Reconnected: Reconnected,
	peer.Refused: Refused, peer.Message: Message, peer.Lagging: Lagging, peer.Recovered: Recovered,
}

// Progress is what a client waits for before it can follow the match.
type Progress struct {
	Stage Stage
	// Done of Total are bytes, or ticks for [CatchingUp]. Both are 0 while unknown.
	Done, Total int64
}

// Stage is a part of a join or a repair. It is empty while the client follows the
// match, or waits for it to start. Later releases may add more.
type Stage string

// The stages, in their order. A client that is only a little behind skips the first two.
const (
	Fetching    Stage = "fetching"    // the server is getting a snapshot of the world
	Downloading Stage = "downloading" // that is on its way here
	CatchingUp  Stage = "catching up" // the game runs through the ticks that it has missed
)

var stages = [...]Stage{peer.Fetching: Fetching, peer.Downloading: Downloading, peer.CatchingUp: CatchingUp}

// Stats describes a client's link and its share of the match. Counts run from
// the dial.
type Stats struct {
	// RoundTrip is the smoothed time to the server and back, and Jitter its mean
	// deviation.
	RoundTrip, Jitter time.Duration
	// Loss is the recent share of datagrams lost, from 0 to 1, averaged over both
	// directions.
	Loss float64
	// LastHeard is when the latest datagram came from the server.
	LastHeard time.Time
	// DirectPeers is how many machines have sent their inputs straight here in the
	// last second. See [Config.Direct].
	DirectPeers int
	// Delay is the input delay in ticks.
	Delay int

	// Tick is the newest tick that was simulated, Confirmed the newest whose inputs
	// are final, Verified the newest that was simulated with them, and Agreed the
	// newest whose checksum the room has accepted.
	Tick, Confirmed, Verified, Agreed int64
	// Checksum is that of the world of Verified.
	Checksum uint64

	// Rollbacks counts rollbacks. A depth is the ticks that one re-simulated.
	Rollbacks                       int64
	RollbackDepth, MaxRollbackDepth int // of the latest and of the deepest
	MeanRollbackDepth               float64
	// StalledTicks is how long the client has stood still for want of ticks.
	StalledTicks int64
	// Inputs counts this player's confirmed inputs, and LateInputs those of them
	// that the server replaced.
	Inputs, LateInputs int64

	// Desyncs counts those in the room; Repairs and Reconnects are this client's.
	Desyncs, Repairs, Reconnects int64
	// Moves counts the times that the match has moved to another server.
	Moves int64
	// SentBytes and ReceivedBytes are UDP and TCP payload, with the bytes of QUIC and
	// TLS. A browser can count only the engine's messages.
	SentBytes, ReceivedBytes int64
	// Transport is that of the latest connection, [QUIC] or [TCP]. A local match has none.
	Transport Transport
}
