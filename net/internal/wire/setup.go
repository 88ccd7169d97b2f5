package wire

import (
	"bytes"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// MaxLocalPlayers is how many seats one machine can hold. Three inputs of each fit a datagram.
const MaxLocalPlayers = 8

// MaxFields is the bytes of a last world's plain fields, as JSON.
const MaxFields = 256 << 10

// Settings are the game's own, as they are in the lobby now. It needs the feature Lobbies.
type Settings struct {
	Edition int64 // counts the changes, from 1
	Data    []byte
}

func (*Settings) head() head            { return head{kindSettings, Control, 2} }
func (m *Settings) pack(w *pack.Writer) { w.Int64(m.Edition); w.Bytes(m.Data) }

func (m *Settings) unpack(r *pack.Reader) {
	m.Edition, m.Data = count(r), bytes.Clone(r.Bytes("settings", match.MaxSettingsSize))
}

// Prepared says that a client has loaded the game's data for an edition of the
// settings. It needs the feature Maps.
type Prepared struct {
	Edition int64
	Hash    uint64
}

func (*Prepared) head() head              { return head{kindPrepared, Control, 2} }
func (m *Prepared) pack(w *pack.Writer)   { w.Int64(m.Edition); w.Uint64(m.Hash) }
func (m *Prepared) unpack(r *pack.Reader) { m.Edition, m.Hash = count(r), r.Uint64() }

// Seated is the profile of a slot's present holder. It needs the feature Profiles.
type Seated struct {
	Slot    int
	Profile match.Profile
	Tag     Tag
}

func (*Seated) head() head            { return head{kindSeated, Control, 3} }
func (m *Seated) pack(w *pack.Writer) { w.Int(m.Slot); m.Profile.Pack(w); w.Bytes(m.Tag[:]) }

func (m *Seated) unpack(r *pack.Reader) {
	m.Slot = r.Int("slot", 0, match.MaxSlots-1)
	m.Profile.Unpack(r)
	m.Tag.unpack(r)
}

// Start is the part of the setup that is not known before the countdown. With the
// feature Profiles, a client makes no world without it.
type Start struct {
	Profiles []match.Profile
	DataHash uint64
}

func (*Start) head() head              { return head{kindStart, Control, 2} }
func (m *Start) pack(w *pack.Writer)   { match.PackProfiles(w, m.Profiles); w.Uint64(m.DataHash) }
func (m *Start) unpack(r *pack.Reader) { m.Profiles, m.DataHash = match.UnpackProfiles(r), r.Uint64() }
