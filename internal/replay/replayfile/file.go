package replayfile

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"sort"
)

// File is a replay with random access. It is safe for concurrent use.
type File struct {
	Header    Header
	LastTick  int64
	Keyframes []Keyframe
	Size      int64
	Cut       bool // the file was not finished, and its index was rebuilt

	src    io.ReaderAt
	body   int64 // the offset after the header
	closer io.Closer
}

// Open opens the replay at path.
func Open(path string) (*File, error) {
	// Look first, because opening a pipe would wait for its writer.
	if stat, err := os.Stat(path); err == nil && !stat.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	src, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	size, err := src.Seek(0, io.SeekEnd)
	var f *File
	if err == nil {
		f, err = NewFile(src, size)
	}
	if err != nil {
		src.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.closer = src
	return f, nil
}

// NewFile reads the header and the index of a replay of size bytes. Damage in
// between shows only when a [Reader] gets there.
func NewFile(src io.ReaderAt, size int64) (*File, error) {
	r, err := NewReader(io.NewSectionReader(src, 0, size))
	if err != nil {
		return nil, err
	}
	f := &File{Header: r.Header, Size: size, src: src, body: r.Offset()}
	if !f.readIndex() {
		err = f.rebuildIndex()
	}
	return f, err
}

// Close closes a file that came from Open.
func (f *File) Close() error {
	if f.closer == nil {
		return nil
	}
	return f.closer.Close()
}

func (f *File) chunksAt(offset int64) chunkReader {
	return chunkReader{src: io.NewSectionReader(f.src, offset, f.Size-offset), offset: offset}
}

// readIndex reports whether the file ends with a sound index.
func (f *File) readIndex() bool {
	end := f.chunksAt(f.Size - headSize)
	if end.next() != nil || end.head.kind != kindEnd || end.head.mark > f.Size {
		return false
	}
	c := f.chunksAt(end.head.mark)
	content, err := c.expect(kindIndex)
	if err != nil || c.head.mark < f.Header.FirstTick || c.head.mark-f.Header.FirstTick > f.Size {
		return false
	}
	f.LastTick = c.head.mark
	f.Keyframes, err = unpackIndex(content, f.Header.FirstTick, f.LastTick, c.start)
	return err == nil
}

// rebuildIndex walks the heads of the chunks, and expands none of them.
func (f *File) rebuildIndex() error {
	var x index
	f.LastTick, f.Cut = f.Header.FirstTick, true
	for offset, keyframe := f.body, int64(-1); ; {
		c := f.chunksAt(offset)
		err := c.nextHead()
		offset = c.offset + int64(c.head.size)
		if err == errCut || err == nil && f.endsWithin(c.start, offset) {
			f.Keyframes = x.keyframes
			return nil
		}
		switch tick := c.head.mark; {
		case err != nil:
			return err
		case c.head.kind == kindTicks && tick > f.LastTick && tick-f.LastTick <= maxChunkTicks:
			f.LastTick = tick
		case c.head.kind == kindKeyframe && keyframeFits(tick, f.Header.FirstTick, keyframe, f.LastTick):
			keyframe = tick
			x.add(Keyframe{tick, c.start})
		case c.head.kind == kindEnd && offset < f.Size:
			c.start = offset
			return c.damaged("bytes follow the last chunk")
		case c.head.kind == kindEnd:
			return c.damaged("the index before it is unreadable")
		case c.head.kind != kindIndex:
			return c.damaged("a chunk is out of order")
		}
	}
}

// endsWithin reports whether the file ends, or turns to zeros, before the chunk
// between these offsets is whole. It reads the chunk only if it has to.
func (f *File) endsWithin(start, end int64) bool {
	if end > f.Size {
		return true
	}
	var last [1]byte
	if _, err := f.src.ReadAt(last[:], end-1); err == nil && last[0] != 0 {
		return false
	}
	c := f.chunksAt(start)
	return c.next() == errCut
}

func (f *File) readerAt(offset, tick, keyframe int64) *Reader {
	r := &Reader{Header: f.Header, chunks: f.chunksAt(offset), last: tick, keyframe: keyframe, midway: keyframe >= 0}
	r.chunks.src = bufio.NewReader(r.chunks.src)
	return r
}

// Reader returns a reader of all ticks.
func (f *File) Reader() *Reader { return f.readerAt(f.body, f.Header.FirstTick, -1) }

// KeyframeAt returns the last keyframe at or before tick.
func (f *File) KeyframeAt(tick int64) (Keyframe, bool) {
	i := sort.Search(len(f.Keyframes), func(i int) bool { return f.Keyframes[i].Tick > tick })
	if i == 0 {
		return Keyframe{}, false
	}
	return f.Keyframes[i-1], true
}

// Resume is a keyframe's content and the way on from it.
type Resume struct {
	Snapshot []byte
	// Checksum is the one recorded for the keyframe's tick, if Agreed.
	Checksum uint64
	Agreed   bool
	// Reader gives the ticks after the keyframe's.
	Reader *Reader
}

// Resume reads one of f's keyframes.
func (f *File) Resume(k Keyframe) (Resume, error) {
	c := f.chunksAt(k.offset)
	if err := c.next(); err != nil {
		return Resume{}, err
	}
	if c.head.kind != kindKeyframe || c.head.mark != k.Tick {
		return Resume{}, c.damaged("the index expects the keyframe of tick %d", k.Tick)
	}
	offset, snapshot, err := c.keyframe()
	if err != nil {
		return Resume{}, err
	}
	if k.Tick == f.Header.FirstTick {
		return Resume{Snapshot: snapshot, Reader: f.readerAt(offset, k.Tick, k.Tick)}, nil
	}
	r := f.readerAt(offset, k.Tick-1, k.Tick)
	rec, err := r.Next()
	if err == io.EOF {
		err = c.damaged("the file lacks tick %d of this keyframe", k.Tick)
	}
	if err != nil {
		return Resume{}, err
	}
	return Resume{snapshot, rec.Checksum, rec.Agreed, r}, nil
}
