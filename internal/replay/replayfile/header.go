package replayfile

import (
	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
)

const (
	maxLabelSize = 256
	maxRecorded  = 253402300799 // the end of the year 9999

	keyframeSeconds = 30

	// MaxKeyframeLag is the most ticks that a file may hold between a tick and
	// its keyframe.
	MaxKeyframeLag = 8192
)

// KeyframeDue reports whether a recording should have a keyframe of this tick.
func KeyframeDue(tick int64, tickRate int) bool {
	return tick > 0 && tick%int64(keyframeSeconds*tickRate) == 0
}

// Header is what a replay states before its first tick.
type Header struct {
	Game  match.Game
	Setup match.Setup

	// Label says where the recording was made, such as a room's name. It may
	// hold any bytes.
	Label string

	// FirstTick is the tick of the first world. Unless it is 0, the world that
	// Init makes, the recording begins with a keyframe of it.
	FirstTick int64

	// Recorded is when the recording began, in Unix seconds, or 0.
	Recorded int64

	// Builds are those that computed the checksums: the recorder's own, or for a
	// server those of its referee and of the first players. It may be empty.
	Builds []match.Platform

	// Extras says that the file is of format 2, so that a copy of it is too, even
	// if only its later ticks need that. A Setup that needs it implies it.
	Extras bool
}

// pack reports whether the header needs format 2.
func (h *Header) pack(w *pack.Writer) bool {
	w.Array(5)
	h.Game.Pack(w)
	h.Setup.Pack(w)
	w.String(text.Clip(h.Label, maxLabelSize))
	w.Int64(h.FirstTick)
	w.Int64(h.Recorded)
	var x extras
	x.addSetup(&h.Setup)
	x.pack(w)
	return h.Extras || x.count > 0
}

func unpackHeader(content []byte) (Header, error) {
	var h Header
	r := pack.NewReader(content)
	r.Fields("header", 5)
	h.Game.Unpack(r)
	h.Setup.Unpack(r)
	h.Label = r.String("label", maxLabelSize)
	h.FirstTick = r.Int64("first tick", 0, match.MaxTick)
	h.Recorded = r.Int64("time of recording", 0, maxRecorded)
	unpackExtras(r, func(name string, value *pack.Reader) bool { return unpackSetupExtra(name, value, &h.Setup) })
	return h, r.End()
}

// inputBytes is the size of one tick's inputs.
func (h *Header) inputBytes() int { return h.Setup.Slots * h.Game.InputSize }
