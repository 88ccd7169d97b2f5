package wire

import (
	"bytes"
	"crypto/subtle"
	"time"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// Secret lets a client resume its slot. The zero value is no secret.
type Secret [16]byte

// Matches reports, in constant time, whether both are the same real secret.
func (s Secret) Matches(other Secret) bool {
	return subtle.ConstantTimeCompare(s[:], other[:]) == 1 && s != Secret{}
}

func (s *Secret) unpack(r *pack.Reader) {
	if n := copy(s[:], r.Bytes("secret", len(s))); n != len(s) {
		r.Failf("the secret has %d bytes, not %d", n, len(s))
	}
}

// Wish is the match that a client asks for if its hello makes the room. A zero
// field leaves the choice to the server.
type Wish struct {
	Players, Slots int
	Ticks          int64
	Seed           uint64
	Settings       []byte
}

// Hello is a client's first message.
type Hello struct {
	V1       bool     // it was read in version 1, in which the room must answer
	Features Features // those that the client has
	Uses     Features // those that it cannot do without. Lobbies is also its wish for a new room
	Look     bool     // it only wants the roster and the settings
	Profiles []string // one for each local player; none stands for one with an empty profile
	Match    int64    // of the room, in which it was when it lost its connection

	Saved   Saved  // that it brings, whose seed, slots and settings are its wish
	Wanted  uint64 // the saved slots that it would like
	Insists bool   // and it takes no others

	Term  Term // of its latest welcome
	Pass  []byte
	Chain Chain // of Confirmed
	Lost  bool  // it has been told that its world differs

	Game        match.Game
	Platform    match.Platform
	Room, Token string
	Spectate    bool
	Delay       time.Duration // how far behind a spectator wants to watch
	Reports     bool          // the client can save desync reports
	Wish        Wish

	// A client that resumes gives its secret, its newest confirmed tick, and
	// the tick after which it will repeat its checksums.
	Secret             Secret
	Confirmed, Checked int64
}

// ParseHello decodes the first message of a connection. Its error is an *Error.
func ParseHello(message []byte) (*Hello, error) {
	m, err := new(Codec).Decode(Control, message)
	if err != nil {
		return nil, err
	}
	h, ok := m.(*Hello)
	if !ok {
		return nil, Errorf(Protocol, "the first message is not a hello")
	}
	return h, nil
}

// Append appends the message.
func (h *Hello) Append(dst []byte) []byte { return append(dst, (&Codec{V1: h.V1}).Encode(h)...) }

// Resuming reports whether the client has been in the room before.
func (h *Hello) Resuming() bool { return h.Secret != Secret{} }

// Restarted reports whether its secret is that of an earlier program, of which it knows nothing else.
func (h *Hello) Restarted() bool { return h.Resuming() && h.Uses.Has(SeatKeys) }

func (*Hello) head() head { return head{kindHello, Control, 12} }

// pack and unpack start after the version, which is the codec's.
func (h *Hello) pack(w *pack.Writer) {
	h.Game.Pack(w)
	h.Platform.Pack(w)
	w.String(h.Room)
	w.String(h.Token)
	w.Bool(h.Spectate)
	w.Int64(h.Delay.Milliseconds())
	w.Bool(h.Reports)
	w.Array(5)
	w.Int(h.Wish.Players)
	w.Int(h.Wish.Slots)
	w.Int64(h.Wish.Ticks)
	w.Uint64(h.Wish.Seed)
	w.Bytes(h.Wish.Settings)
	w.Bytes(h.Secret[:])
	w.Int64(h.Confirmed)
	w.Int64(h.Checked)
}

func (h *Hello) unpack(r *pack.Reader) {
	h.Game.Unpack(r)
	h.Platform.Unpack(r)
	h.Room = r.String("room name", MaxRoomName)
	h.Token = r.String("token", MaxToken)
	h.Spectate = r.Bool()
	h.Delay = milliseconds(r, "delay")
	h.Reports = r.Bool()
	r.Fields("wish", 5)
	h.Wish = Wish{
		Players: r.Int("players", 0, match.MaxSlots), Slots: r.Int("slots", 0, match.MaxSlots),
		Ticks: tick(r), Seed: r.Uint64(), Settings: bytes.Clone(r.Bytes("settings", match.MaxSettingsSize)),
	}
	h.Secret.unpack(r)
	h.Confirmed = tick(r)
	h.Checked = tick(r)
}

func (*Hello) gained() int { return 12 }

func (h *Hello) packGained(w *pack.Writer) {
	h.Features.pack(w)
	h.Uses.pack(w)
	w.Bool(h.Look)
	w.Array(len(h.Profiles))
	for _, profile := range h.Profiles {
		w.Bytes([]byte(profile))
	}
	w.Int64(h.Match)
	h.Saved.pack(w)
	w.Uint64(h.Wanted)
	w.Bool(h.Insists)
	h.Term.pack(w)
	w.Bytes(h.Pass)
	h.Chain.pack(w)
	w.Bool(h.Lost)
}

func (h *Hello) unpackGained(r *pack.Reader, _ int) {
	h.Features.unpack(r)
	h.Uses.unpack(r)
	h.Look = r.Bool()
	for range r.Array("local players", MaxLocalPlayers) {
		h.Profiles = append(h.Profiles, string(r.Bytes("profile", match.MaxProfileSize)))
	}
	h.Match = count(r)
	h.Saved.unpack(r, h.Wish.Slots)
	h.Wanted, h.Insists = r.Uint64(), r.Bool()
	h.Term.unpack(r)
	h.Pass = sealed(r, MaxPass)
	h.Chain.unpack(r)
	h.Lost = r.Bool()
}

// LocalPlayers returns how many seats the client wants.
func (h *Hello) LocalPlayers() int {
	if h.Spectate || h.Look {
		return 0
	}
	return max(len(h.Profiles), 1)
}

func tick(r *pack.Reader) int64 { return r.Int64("tick", 0, match.MaxTick) }

func milliseconds(r *pack.Reader, what string) time.Duration {
	return time.Duration(r.Int64(what, 0, MaxDelay.Milliseconds())) * time.Millisecond
}

// Welcome admits a client.
type Welcome struct {
	Slot   int // -1 for a spectator
	Secret Secret
	Setup  match.Setup
	Ticks  int64 // the length of the match; 0 if it is open
	Newest int64 // the reference for the ticks in datagrams

	// Snapshot says that ticks will follow a snapshot. Otherwise they follow
	// the hello's confirmed tick.
	Snapshot bool

	// The counts of this slot's commands that the room has, and has applied.
	Received, Applied int64

	Tolerance, MaxAhead       int
	MaxCommand, CommandBudget int
	MaxSnapshot               int
	Timeout                   time.Duration

	Features       Features // those that both sides have, and so may use
	Slots          uint64   // of all the local players; Slot is the first
	Match          int64    // counts the room's earlier matches
	Edition        int64    // of Setup.Settings
	Lobby, Rematch bool     // the room's rules
	Linger         bool     // the client may stay after the result
	First          int64    // the tick of the save from which the match goes on, or 0
	Term           Term
	Forked         bool // the client's newest ticks are not the match's, which has moved without them
}

func (*Welcome) head() head { return head{kindWelcome, Control, 14} }

func (m *Welcome) pack(w *pack.Writer) {
	w.Int(m.Slot)
	w.Bytes(m.Secret[:])
	m.Setup.Pack(w)
	w.Int64(m.Ticks)
	w.Int64(m.Newest)
	w.Bool(m.Snapshot)
	w.Int64(m.Received)
	w.Int64(m.Applied)
	w.Int(m.Tolerance)
	w.Int(m.MaxAhead)
	w.Int(m.MaxCommand)
	w.Int(m.CommandBudget)
	w.Int(m.MaxSnapshot)
	w.Int64(m.Timeout.Milliseconds())
}

func (m *Welcome) unpack(r *pack.Reader) {
	m.Slot = r.Int("slot", -1, match.MaxSlots-1)
	m.Secret.unpack(r)
	m.Setup.Unpack(r)
	m.Ticks, m.Newest, m.Snapshot = tick(r), tick(r), r.Bool()
	m.Received = count(r)
	m.Applied = r.Int64("applied commands", 0, m.Received)
	m.Tolerance = r.Int("tolerance", 0, MaxAhead)
	m.MaxAhead = r.Int("ticks ahead", 1, MaxAhead)
	m.MaxCommand = r.Int("size of a command", 0, MaxCommand)
	m.CommandBudget = r.Int("command budget", 0, match.MaxCommandBytes)
	m.MaxSnapshot = r.Int("size of a snapshot", 0, match.MaxSnapshotSize)
	m.Timeout = milliseconds(r, "timeout")
	if m.Slot >= m.Setup.Slots {
		r.Failf("slot %d of %d", m.Slot, m.Setup.Slots)
	}
}

func (*Welcome) gained() int { return 10 }

func (m *Welcome) packGained(w *pack.Writer) {
	m.Features.pack(w)
	w.Uint64(m.Slots)
	w.Int64(m.Match)
	w.Int64(m.Edition)
	w.Bool(m.Lobby)
	w.Bool(m.Rematch)
	w.Bool(m.Linger)
	w.Int64(m.First)
	m.Term.pack(w)
	w.Bool(m.Forked)
}

func (m *Welcome) unpackGained(r *pack.Reader, _ int) {
	m.Features.unpack(r)
	m.Slots, m.Match, m.Edition, m.Lobby, m.Rematch, m.Linger = r.Uint64(), count(r), count(r), r.Bool(), r.Bool(), r.Bool()
	m.First = r.Int64("first tick", 0, MaxSavedTick)
	m.Term.unpack(r)
	m.Forked = r.Bool()
	if m.Slots>>m.Setup.Slots != 0 {
		r.Failf("slots %b of %d", m.Slots, m.Setup.Slots)
	}
}

// count reads a count or an id.
func count(r *pack.Reader) int64 { return r.Int64("count", 0, match.MaxTick) }
