// Package replayfile reads and writes replays, desync reports and saves, in
// the formats of docs/formats.md. It knows no game's code: package playback
// re-simulates what it reads.
package replayfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/internal/base/squeeze"
	"github.com/lockstep/lockstep/internal/match"
)

// The versions of replays and reports. A file gets the oldest one that can hold
// it, so that earlier releases open it.
const (
	plainVersion = 1
	// Version is the newest. It has extras.
	Version = 2
)

// The kinds of chunk.
const (
	kindHeader   = 'H'
	kindTicks    = 'T'
	kindKeyframe = 'K'
	kindIndex    = 'I'
	kindEnd      = 'E'
	kindReport   = 'R'
)

const (
	headSize = 25

	// maxExpansion bounds a chunk's content by its stored size, so that only a
	// large file can ask for much memory. Writers pad what compresses better.
	maxExpansion = 256

	maxReportSize = 1 << 30
)

// contentLimits holds the most bytes of content for each kind of chunk.
var contentLimits = map[byte]int{
	kindHeader:   1 << 20,
	kindTicks:    match.MaxCommandBytes + 4<<20,
	kindKeyframe: match.MaxSnapshotSize + 32,
	kindIndex:    1 << 20,
	kindEnd:      0,
	kindReport:   maxReportSize,
}

var le = binary.LittleEndian

// errCut is the end of the file before the end of a chunk.
var errCut = errors.New("the file is cut short")

// head is the part of a chunk that is not compressed.
type head struct {
	kind byte
	size uint32 // of the payload
	mark int64  // a tick; in an end chunk, the offset of the index
	sum  uint64 // of the payload
}

func (h head) put(dst []byte) {
	dst[0] = h.kind
	le.PutUint32(dst[1:], h.size)
	le.PutUint64(dst[5:], uint64(h.mark))
	le.PutUint64(dst[13:], h.sum)
	le.PutUint32(dst[21:], uint32(xxhash.Sum64(dst[:21])))
}

// appendChunk appends a chunk whose payload has at least minSize bytes.
func appendChunk(dst []byte, kind byte, mark int64, content []byte, minSize int) ([]byte, error) {
	return appendAnnotated(dst, kind, mark, content, nil, minSize)
}

// appendAnnotated is appendChunk with footnotes, which may be empty.
func appendAnnotated(dst []byte, kind byte, mark int64, content, footnotes []byte, minSize int) ([]byte, error) {
	size := len(content) + len(footnotes)
	if limit := contentLimits[kind]; size > limit {
		return dst, fmt.Errorf("%d bytes are over the format's limit of %d", size, limit)
	}
	var payload []byte
	if kind != kindEnd {
		payload = pad(squeeze.Compress(nil, content), max(minSize, (size+maxExpansion-1)/maxExpansion))
	}
	return appendRaw(dst, kind, mark, appendFootnotes(payload, footnotes)), nil
}

// pad lengthens a zstd frame to at least size bytes with a skippable frame.
func pad(frame []byte, size int) []byte {
	missing := size - len(frame)
	if missing <= 0 {
		return frame
	}
	const skippable = 0x184d2a50
	frame = le.AppendUint32(le.AppendUint32(frame, skippable), uint32(missing))
	return append(frame, make([]byte, missing)...)
}

func appendRaw(dst []byte, kind byte, mark int64, payload []byte) []byte {
	var b [headSize]byte
	head{kind, uint32(len(payload)), mark, xxhash.Sum64(payload)}.put(b[:])
	return append(append(dst, b[:]...), payload...)
}

// chunkReader reads chunks in order, and holds one at a time.
type chunkReader struct {
	src     io.Reader
	version uint32 // of the preamble, if this reader began there
	offset  int64  // of the next byte of src
	start   int64  // of the current chunk
	head    head
	payload bytes.Buffer
	content []byte
}

// damaged returns an error about the current chunk.
func (c *chunkReader) damaged(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if _, sound := errors.AsType[unknownExtra](err); sound {
		return err
	}
	return fmt.Errorf("the file is damaged at byte %d: %w", c.start, err)
}

func cutOr(err error) error {
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return errCut
	}
	return err
}

// nextHead reads a chunk's head. The head has a check of its own, so that a
// damaged size is not taken for a cut.
func (c *chunkReader) nextHead() error {
	c.start = c.offset
	var b [headSize]byte
	n, err := io.ReadFull(c.src, b[:])
	c.offset += int64(n)
	if err != nil {
		return cutOr(err)
	}
	if le.Uint32(b[21:]) != uint32(xxhash.Sum64(b[:21])) {
		return c.failedCheck("a chunk's head", b[:])
	}
	c.head = head{b[0], le.Uint32(b[1:]), int64(le.Uint64(b[5:])), le.Uint64(b[13:])}
	limit, known := contentLimits[c.head.kind]
	switch {
	case !known:
		return c.damaged("unknown kind of chunk %#02x", c.head.kind)
	case int64(c.head.size) > int64(limit+limit/64):
		return c.damaged("a chunk of %d bytes is over the limit of %d", c.head.size, limit)
	case c.head.mark < 0 || c.head.mark > match.MaxTick:
		return c.damaged("tick %d is out of range", c.head.mark)
	}
	return nil
}

// failedCheck tells damage from a cut, for the part that was just read. After a
// power failure a file system may show zeros in place of the last writes. They
// begin where one of its blocks does, which can be anywhere in a chunk.
func (c *chunkReader) failedCheck(what string, part []byte) error {
	var b [4096]byte
	for zeros := bytes.HasSuffix(part, []byte{0}); zeros; {
		n, err := c.src.Read(b[:])
		zeros = len(bytes.TrimLeft(b[:n], "\x00")) == 0
		if zeros && err != nil {
			return cutOr(err)
		}
	}
	return c.damaged("%s fails its check", what)
}

// next reads and checks a whole chunk.
func (c *chunkReader) next() error {
	if err := c.nextHead(); err != nil {
		return err
	}
	return c.nextPayload()
}

// nextPayload reads what follows a head. Its buffer grows only as bytes arrive.
func (c *chunkReader) nextPayload() error {
	c.payload.Reset()
	n, err := io.CopyN(&c.payload, c.src, int64(c.head.size))
	c.offset += n
	if err != nil {
		return cutOr(err)
	}
	if xxhash.Sum64(c.payload.Bytes()) != c.head.sum {
		return c.failedCheck("a chunk", c.payload.Bytes())
	}
	return nil
}

// expand returns the current chunk's content, which the next call overwrites.
func (c *chunkReader) expand() ([]byte, error) { return c.expandUpTo(contentLimits[c.head.kind]) }

func (c *chunkReader) expandUpTo(size int) ([]byte, error) {
	limit := min(int64(size), int64(c.head.size)*maxExpansion)
	var err error
	if c.content, err = squeeze.Expand(c.content[:0], c.payload.Bytes(), int(limit)); err != nil {
		return nil, c.damaged("%w", err)
	}
	return c.content, nil
}

// expect returns the content of the next chunk, which must be of this kind.
func (c *chunkReader) expect(kind byte) ([]byte, error) {
	if err := c.next(); err != nil {
		return nil, err
	}
	if c.head.kind != kind {
		return nil, c.damaged("a chunk of kind %c stands where kind %c belongs", c.head.kind, kind)
	}
	return c.expand()
}

// atEnd checks that nothing follows the current chunk.
func (c *chunkReader) atEnd() error {
	var b [1]byte
	switch _, err := io.ReadFull(c.src, b[:]); err {
	case io.EOF:
		return nil
	case nil:
		c.start = c.offset
		return c.damaged("bytes follow the last chunk")
	default:
		return err
	}
}
