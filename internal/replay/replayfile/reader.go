package replayfile

import (
	"bufio"
	"io"
	"slices"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// Reader streams the ticks of a replay, holding one chunk at a time. It checks
// a chunk whole before it gives out any of it.
type Reader struct {
	Header Header

	// OnKeyframe, if set, is called by Next for each keyframe that it passes:
	// of the tick that Next returned last, or of one at most MaxKeyframeLag
	// ticks earlier. The snapshot is valid during the call. An error ends the
	// reading.
	OnKeyframe func(tick int64, snapshot []byte) error

	chunks   chunkReader
	unpack   pack.Reader
	records  []Record
	next     int   // in records
	last     int64 // the newest tick that was decoded
	keyframe int64 // the newest keyframe's tick, or -1
	index    index // of the keyframes passed, to check the stored index with
	midway   bool  // reading began at a keyframe, so earlier chunks are unseen
	cut      bool
	err      error
}

// NewReader reads the header of a replay.
func NewReader(src io.Reader) (*Reader, error) {
	r := &Reader{chunks: chunkReader{src: bufio.NewReader(src)}, keyframe: -1}
	content, err := replayFormat.first(&r.chunks, kindHeader)
	if err != nil {
		return nil, err
	}
	if r.Header, err = unpackHeader(content); err != nil {
		return nil, r.chunks.damaged("%w", err)
	}
	if err := r.chunks.footnotes(r.Header.readFootnote); err != nil {
		return nil, err
	}
	r.last, r.Header.Extras = r.Header.FirstTick, r.chunks.version > plainVersion
	return r, nil
}

// Next returns the next tick, which is valid until the next call. It returns
// io.EOF after the last whole chunk, in a file that is cut too.
func (r *Reader) Next() (*Record, error) {
	for r.err == nil && r.next == len(r.records) {
		r.err = r.readChunk()
		if r.err == errCut {
			r.cut, r.err = true, io.EOF
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	r.next++
	return &r.records[r.next-1], nil
}

// Cut reports, once Next has returned io.EOF, that the file was not finished.
func (r *Reader) Cut() bool { return r.cut }

// Offset returns how many bytes of the file lie before the unread chunks.
func (r *Reader) Offset() int64 { return r.chunks.offset }

func (r *Reader) readChunk() error {
	if err := r.chunks.next(); err != nil {
		return err
	}
	switch r.chunks.head.kind {
	case kindTicks:
		return r.readTicks()
	case kindKeyframe:
		return r.readKeyframe()
	case kindIndex:
		return r.readEnd()
	}
	return r.chunks.damaged("a chunk of kind %c stands among the ticks", r.chunks.head.kind)
}

func (r *Reader) readTicks() error {
	c := &r.chunks
	content, err := c.expand()
	if err != nil {
		return err
	}
	r.unpack.Reset(content)
	records, err := unpackTicks(r.records, &r.unpack, &r.Header, c.head.mark)
	if err != nil {
		return c.damaged("%w", err)
	}
	// After a jump to a keyframe, the first chunk begins with ticks before it.
	seen := r.last + 1 - records[0].Tick.Number
	switch {
	case len(records) > int(c.head.size): // or a tiny file could ask for hours of simulation
		return c.damaged("%d ticks are stored in %d bytes", len(records), c.head.size)
	case seen != 0 && (!r.midway || r.records != nil || seen < 0 || seen > int64(len(records))):
		return c.damaged("tick %d follows tick %d", records[0].Tick.Number, r.last)
	case r.Header.FirstTick > 0 && r.keyframe < 0:
		return c.damaged("the recording begins at tick %d without a keyframe", r.Header.FirstTick)
	}
	r.records, r.next, r.last = records, int(seen), c.head.mark
	return nil
}

func (r *Reader) readKeyframe() error {
	tick := r.chunks.head.mark
	if r.midway && tick <= r.keyframe {
		return nil
	}
	if !keyframeFits(tick, r.Header.FirstTick, r.keyframe, r.last) {
		return r.chunks.damaged("a keyframe of tick %d follows tick %d", tick, r.last)
	}
	r.keyframe = tick
	r.index.add(Keyframe{tick, r.chunks.start})
	if r.OnKeyframe == nil {
		return nil
	}
	_, snapshot, err := r.chunks.keyframe()
	if err != nil {
		return err
	}
	return r.OnKeyframe(tick, snapshot)
}

// keyframe decodes the current chunk. resume is where to read on for the ticks
// after it.
func (c *chunkReader) keyframe() (resume int64, snapshot []byte, err error) {
	content, err := c.expand()
	if err != nil {
		return 0, nil, err
	}
	r := pack.NewReader(content)
	r.Fields("keyframe", 2)
	resume = r.Int64("offset of a keyframe's tick", preambleSize, c.start)
	snapshot = r.Bytes("snapshot", match.MaxSnapshotSize)
	if err := r.End(); err != nil {
		return 0, nil, c.damaged("%w", err)
	}
	return resume, snapshot, nil
}

// readEnd checks the index and what follows it, and returns io.EOF if all is well.
func (r *Reader) readEnd() error {
	c, indexOffset := &r.chunks, r.chunks.start
	content, err := c.expand()
	if err != nil {
		return err
	}
	keyframes, err := unpackIndex(content, r.Header.FirstTick, c.head.mark, indexOffset)
	switch {
	case err != nil:
		return c.damaged("%w", err)
	case c.head.mark != r.last:
		return c.damaged("the index ends at tick %d and the ticks at %d", c.head.mark, r.last)
	case !r.midway && !slices.Equal(keyframes, r.index.keyframes):
		return c.damaged("the index does not list the file's keyframes")
	}
	if err := c.next(); err != nil {
		return err
	}
	if c.head.kind != kindEnd || c.head.mark != indexOffset {
		return c.damaged("the index is not followed by its end chunk")
	}
	if err := c.atEnd(); err != nil {
		return err
	}
	return io.EOF
}
