package match

import (
	"bytes"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/base/text"
)

// Limits of the encoded forms. A room may set lower ones, never higher ones,
// or its matches could not be recorded.
const (
	MaxTick         = 1 << 62   // far from overflow, so that tick arithmetic needs no checks
	MaxCommandBytes = 16 << 20  // of all commands of one tick, and so of one command
	MaxCommands     = 1 << 16   // on one tick
	MaxSnapshotSize = 256 << 20 // before compression
	MaxPlatformText = 128       // bytes in each field of a Platform
)

// The Unpack methods copy what they keep, check every range, and leave their
// error in the reader.

// Pack writes g.
func (g *Game) Pack(w *pack.Writer) {
	w.Array(8)
	w.String(g.Name)
	w.String(g.Version)
	w.Int(g.TickRate)
	w.Uint64(g.Fingerprint)
	w.Uint64(g.DataHash)
	w.Int(g.ChecksumVersion)
	w.Int(g.InputSize)
	w.Bytes(g.Schema)
}

// Unpack reads g. Its name and version are printable; its schema is unchecked.
func (g *Game) Unpack(r *pack.Reader) {
	r.Fields("game", 8)
	g.Name = unpackName(r, "game name")
	g.Version = unpackName(r, "game version")
	g.TickRate = r.Int("tick rate", 1, MaxTickRate)
	g.Fingerprint = r.Uint64()
	g.DataHash = r.Uint64()
	g.ChecksumVersion = r.Int("checksum version", 0, 1<<16-1)
	g.InputSize = r.Int("input size", 0, MaxInputSize)
	g.Schema = bytes.Clone(r.Bytes("schema", MaxSchemaSize))
}

func unpackName(r *pack.Reader, what string) string {
	s := r.String(what, MaxNameSize)
	if s == "" || !text.Printable(s) {
		r.Failf("%s %q is empty or not printable", what, s)
	}
	return s
}

// Pack writes the seed, slots and settings of s.
func (s *Setup) Pack(w *pack.Writer) {
	w.Array(3)
	w.Uint64(s.Seed)
	w.Int(s.Slots)
	w.Bytes(s.Settings)
}

// Unpack reads what Pack wrote, and clears the rest of s.
func (s *Setup) Unpack(r *pack.Reader) {
	r.Fields("setup", 3)
	*s = Setup{}
	s.Seed = r.Uint64()
	s.Slots = r.Int("number of slots", 1, MaxSlots)
	s.Settings = bytes.Clone(r.Bytes("settings", MaxSettingsSize))
}

// Pack writes p, with each field clipped to MaxPlatformText.
func (p *Platform) Pack(w *pack.Writer) {
	w.Array(4)
	for _, s := range [...]string{p.OS, p.Arch, p.GoVersion, p.Build} {
		w.String(text.Clip(s, MaxPlatformText))
	}
}

// Unpack reads p. Its fields may hold any bytes.
func (p *Platform) Unpack(r *pack.Reader) {
	r.Fields("platform", 4)
	for _, s := range [...]*string{&p.OS, &p.Arch, &p.GoVersion, &p.Build} {
		*s = r.String("platform", MaxPlatformText)
	}
}
