package replayfile

import (
	"errors"
	"fmt"
	"io"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// Writer writes a replay synchronously, one whole chunk per write. It refuses
// what a [Reader] would refuse, and is unchanged by a refusal. An error of the
// destination sticks.
type Writer struct {
	dst      io.Writer
	start    io.WriterAt // the same file, if its preamble can be rewritten
	header   Header
	offset   int64
	last     int64 // the newest tick
	keyframe int64 // the newest keyframe's tick, or -1
	ticks    tickPacker
	recent   []chunkPlace // the chunks of ticks that a keyframe can still refer to
	index    index
	content  pack.Writer
	chunk    []byte
	err      error
}

type chunkPlace struct{ lastTick, offset int64 }

var errClosed = errors.New("the replay is closed")

// NewWriter writes the start of a replay to dst.
func NewWriter(dst io.Writer, h Header) (*Writer, error) {
	w := &Writer{dst: dst, last: h.FirstTick, keyframe: -1}
	extras := h.pack(&w.content)
	var err error
	if w.header, err = unpackHeader(w.content.Data()); err != nil {
		return nil, fmt.Errorf("the match cannot be recorded: %w", err)
	}
	w.header.Extras = extras
	w.chunk, w.err = appendAnnotated(replayFormat.preamble(versionFor(extras)), kindHeader, h.FirstTick, w.content.Data(), h.footnotes(), 0)
	if err := w.send(); err != nil {
		return nil, err
	}
	return w, nil
}

// emit writes w.content as a chunk.
func (w *Writer) emit(kind byte, mark int64, minSize int) error {
	if w.err == nil {
		w.chunk, w.err = appendChunk(w.chunk, kind, mark, w.content.Data(), minSize)
	}
	return w.send()
}

// send writes w.chunk, and empties both buffers.
func (w *Writer) send() error {
	if w.err == nil {
		_, w.err = w.dst.Write(w.chunk)
		w.offset += int64(len(w.chunk))
	}
	w.chunk = emptied(w.chunk)
	w.content.Reset(emptied(w.content.Data()))
	return w.err
}

// emptied keeps a buffer for reuse, unless a keyframe or a burst inflated it.
func emptied(b []byte) []byte {
	if cap(b) > 256<<10 {
		return nil
	}
	return b[:0]
}

// Tick adds the next tick. agreed is false if it has no checksum.
func (w *Writer) Tick(t *match.Tick, checksum uint64, agreed bool) error {
	switch {
	case w.err != nil:
		return w.err
	case t.Number != w.last+1 || t.Number > match.MaxTick:
		return fmt.Errorf("tick %d cannot follow tick %d", t.Number, w.last)
	case w.header.FirstTick > 0 && w.keyframe < 0:
		return fmt.Errorf("a recording that begins at tick %d needs a keyframe of it first", w.header.FirstTick)
	case len(t.Inputs) != w.header.inputBytes():
		return fmt.Errorf("tick %d has %d bytes of input, not %d", t.Number, len(t.Inputs), w.header.inputBytes())
	}
	if err := t.CheckEvents(w.header.Setup.Slots); err != nil {
		return err
	}
	w.ticks.add(t, checksum, agreed)
	w.last++
	if w.ticks.full() {
		return w.Flush()
	}
	return nil
}

// Flush writes the ticks that were added since the last chunk.
func (w *Writer) Flush() error {
	count := w.ticks.count
	if count == 0 {
		return w.err
	}
	for len(w.recent) > 0 && w.recent[0].lastTick < w.last-MaxKeyframeLag {
		w.recent = w.recent[1:]
	}
	w.recent = append(w.recent, chunkPlace{w.last, w.offset})
	if w.ticks.joiners.count > 0 {
		w.raiseVersion()
	}
	w.ticks.drain(&w.content)
	return w.emit(kindTicks, w.last, count)
}

// raiseVersion makes the preamble say format 2, before the first extra of a file
// that began without any. An earlier release then asks for a newer one, where it
// would call the file damaged. Readers take extras under either version, because
// a stream cannot go back.
func (w *Writer) raiseVersion() {
	if !w.header.Extras && w.start != nil && w.err == nil {
		w.header.Extras = true
		_, w.err = w.start.WriteAt(replayFormat.preamble(Version), 0)
	}
}

// accepts reports whether the format lets a keyframe of tick come next.
func (w *Writer) accepts(tick int64) bool {
	return keyframeFits(tick, w.header.FirstTick, w.keyframe, w.last)
}

func keyframeFits(tick, firstTick, lastKeyframe, lastTick int64) bool {
	return tick > lastKeyframe && tick >= max(firstTick, lastTick-MaxKeyframeLag) && tick <= lastTick
}

// Keyframe adds the snapshot of a tick that was added at most MaxKeyframeLag
// ticks ago. Keyframes come in the order of their ticks.
func (w *Writer) Keyframe(tick int64, snapshot []byte) error {
	if !w.accepts(tick) {
		return fmt.Errorf("a keyframe of tick %d cannot follow tick %d", tick, w.last)
	}
	if len(snapshot) > match.MaxSnapshotSize {
		return fmt.Errorf("a snapshot of %d bytes is over the limit of %d", len(snapshot), match.MaxSnapshotSize)
	}
	if err := w.Flush(); err != nil {
		return err
	}
	resume := w.offset
	for _, c := range w.recent {
		if c.lastTick >= tick {
			resume = c.offset
			break
		}
	}
	w.keyframe = tick
	w.index.add(Keyframe{tick, w.offset})
	w.content.Array(2)
	w.content.Int64(resume)
	w.content.Bytes(snapshot)
	return w.emit(kindKeyframe, tick, 0)
}

// Close writes the last ticks and the index. It does not close the destination.
func (w *Writer) Close() error {
	if w.err == errClosed {
		return nil
	}
	if err := w.Flush(); err != nil {
		return err
	}
	indexOffset := w.offset
	w.index.pack(&w.content)
	if err := w.emit(kindIndex, w.last, 0); err != nil {
		return err
	}
	if err := w.emit(kindEnd, indexOffset, 0); err != nil {
		return err
	}
	w.err = errClosed
	return nil
}
