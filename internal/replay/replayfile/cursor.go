package replayfile

import (
	"bufio"
	"io"
	"slices"
	"sort"
)

// cursorChunks is how many chunks a Cursor holds: enough for a few walks through
// different parts of a file that take turns.
const cursorChunks = 8

// Cursor gives the ticks of a file in any order. The index lists only keyframes,
// so the cursor notes where each chunk that it has read begins, and gets to any
// other by reading on from the nearest of those.
type Cursor struct {
	file    *File
	readers []*Reader // the one that was used last comes last
	places  []place   // in the order of their ticks
}

// place is where reading can begin.
type place struct {
	tick     int64 // the first that it gives
	offset   int64
	keyframe int64 // as in a Reader
}

// Cursor returns a cursor that has read nothing yet.
func (f *File) Cursor() *Cursor {
	return &Cursor{file: f, places: []place{{f.Header.FirstTick + 1, f.body, -1}}}
}

// Resume is [File.Resume], but the cursor keeps the reader.
func (c *Cursor) Resume(k Keyframe) (Resume, error) {
	at, err := c.file.Resume(k)
	if err != nil {
		return Resume{}, err
	}
	if len(c.readers) == cursorChunks {
		c.readers = slices.Delete(c.readers, 0, 1)
	}
	c.readers = append(c.readers, at.Reader)
	c.note(at.Reader)
	at.Reader = nil
	return at, nil
}

// Record returns a tick after the file's first, which is valid until the next
// call. It returns io.EOF for one after the last whole chunk.
func (c *Cursor) Record(tick int64) (*Record, error) {
	r := c.take(tick)
	var err error
	for r.last < tick && err == nil {
		r.next = len(r.records)
		if _, err = r.Next(); err == nil {
			c.note(r)
		}
	}
	if err == nil || err == io.EOF { // after any other, its records may be half written
		c.readers = append(c.readers, r)
	}
	if err != nil {
		return nil, err
	}
	return &r.records[tick-r.records[0].Tick.Number], nil
}

// take removes from c.readers, or makes, the one that has the least to read for a tick.
func (c *Cursor) take(tick int64) *Reader {
	i := slices.IndexFunc(c.readers, func(r *Reader) bool {
		return len(r.records) > 0 && r.records[0].Tick.Number <= tick && tick <= r.last
	})
	if i < 0 {
		i = slices.IndexFunc(c.readers, func(r *Reader) bool { return r.last == tick-1 })
	}
	if i >= 0 {
		r := c.readers[i]
		c.readers = slices.Delete(c.readers, i, i+1)
		return r
	}
	at := c.places[c.after(tick)-1]
	if len(c.readers) < cursorChunks {
		return c.file.readerAt(at.offset, at.tick-1, at.keyframe)
	}
	// Going backwards opens every chunk several times, so the buffers are reused.
	r := c.readers[0]
	c.readers = slices.Delete(c.readers, 0, 1)
	r.chunks.src.(*bufio.Reader).Reset(c.file.chunksAt(at.offset).src)
	r.chunks.offset = at.offset
	*r = Reader{
		Header: r.Header, chunks: r.chunks, records: r.records[:0],
		last: at.tick - 1, keyframe: at.keyframe, midway: at.keyframe >= 0,
	}
	return r
}

// after returns the index of the first place after a tick.
func (c *Cursor) after(tick int64) int {
	return sort.Search(len(c.places), func(i int) bool { return c.places[i].tick > tick })
}

// note remembers the chunk that r has just read.
func (c *Cursor) note(r *Reader) {
	if len(r.records) == 0 {
		return
	}
	first := r.records[0].Tick.Number
	if i := c.after(first); i > 0 && c.places[i-1].tick != first {
		c.places = slices.Insert(c.places, i, place{first, r.chunks.start, r.keyframe})
	}
}
