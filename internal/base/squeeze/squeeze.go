// Package squeeze compresses snapshots and file chunks with zstd. All callers
// share a few coders, so a room or a recorder costs no coder of its own, and a
// call may wait for another to finish: keep it off a tick's path.
package squeeze

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// window bounds the history that an encoder keeps.
const window = 1 << 20

// MaxRatio is the most that zstd can expand: a 4-byte block stands for 128 KiB.
const MaxRatio = 32 << 10

func coders() int { return min(max(runtime.GOMAXPROCS(0), 2), 4) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err) // the options are constants
	}
	return v
}

// The coders are made at start-up because they own channels. One made inside a
// testing/synctest bubble, as in a game's test, would be fatal to use outside it.
var (
	encoder = newEncoder()
	decoder = must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(coders()), zstd.WithDecodeAllCapLimit(true)))
)

func newEncoder() *zstd.Encoder {
	// A single-segment frame always states its size, which Expand needs.
	e := must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(coders()), zstd.WithWindowSize(window),
		zstd.WithSingleSegment(true), zstd.WithZeroFrames(true), zstd.WithEncoderCRC(false), zstd.WithLowerEncoderMem(true)))
	e.EncodeAll([]byte{0}, nil) // the first use makes the channel
	return e
}

// Compress appends one zstd frame of src to dst. The frame states its size and
// has no checksum of its own.
func Compress(dst, src []byte) []byte { return encoder.EncodeAll(src, dst) }

// Size returns the size that a frame states for its content.
func Size(frame []byte) (uint64, error) {
	var h zstd.Header
	if err := h.Decode(frame); err != nil {
		return 0, fmt.Errorf("bad zstd frame: %w", err)
	}
	if !h.HasFCS {
		return 0, errors.New("the zstd frame does not state its size")
	}
	if h.FrameContentSize/MaxRatio > uint64(len(frame)) {
		return 0, fmt.Errorf("a zstd frame of %d bytes cannot hold the %d that it states", len(frame), h.FrameContentSize)
	}
	return h.FrameContentSize, nil
}

// Expand appends the content of one frame to dst. It refuses content of more
// than limit bytes before it allocates.
func Expand(dst, frame []byte, limit int) ([]byte, error) {
	size, err := Size(frame)
	if err != nil {
		return dst, err
	}
	if limit < 0 || size > uint64(limit) {
		return dst, fmt.Errorf("the data expands to %d bytes, over the limit of %d", size, limit)
	}
	// The decoder stops at the capacity. The slack lets it use its fast loops.
	const slack = 64
	start, n := len(dst), int(size)
	dst = slices.Grow(dst, n+slack)
	out, err := decoder.DecodeAll(frame, dst[start:start:start+n+slack])
	if err != nil {
		return dst, fmt.Errorf("bad zstd frame: %w", err)
	}
	if len(out) != n {
		return dst, fmt.Errorf("the zstd frame holds %d bytes and states %d", len(out), n)
	}
	return append(dst, out...), nil
}
