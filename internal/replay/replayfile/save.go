package replayfile

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

// SaveVersion is the newest format of saves. It has extras from the start.
const SaveVersion = 1

// WriteSave writes a save to w, in one call of Write. It writes nothing that
// ReadSave would refuse. s may have fewer seats than slots.
func WriteSave(w io.Writer, s *match.Save) error {
	file, err := encodeSave(s)
	if err != nil {
		return fmt.Errorf("the match cannot be saved: %w", err)
	}
	_, err = w.Write(file)
	return err
}

func encodeSave(s *match.Save) ([]byte, error) {
	var header pack.Writer
	packSaveHeader(&header, s)
	if _, _, err := unpackSaveHeader(header.Data()); err != nil {
		return nil, err
	}
	file, err := appendChunk(saveFormat.preamble(SaveVersion), kindHeader, s.Tick, header.Data(), 0)
	if err != nil {
		return nil, err
	}
	return appendChunk(file, kindKeyframe, s.Tick, s.Snapshot, 0)
}

func packSaveHeader(w *pack.Writer, s *match.Save) {
	w.Array(7)
	s.Game.Pack(w)
	s.Setup.Pack(w)
	w.Int64(s.Tick)
	w.Uint64(s.Checksum)
	w.Bool(s.Paused)
	w.Int(len(s.Snapshot))
	w.Array(len(s.Seats))
	for _, seat := range s.Seats {
		w.Array(5)
		w.Bool(seat.Held)
		w.Bool(seat.Present)
		w.Bool(seat.Local)
		seat.Profile.Pack(w)
		w.Bytes(seat.Tag[:])
	}
	var x extras
	x.addSetup(&s.Setup)
	x.pack(w)
}

func unpackSaveHeader(content []byte) (s *match.Save, snapshotSize int, err error) {
	s, r := new(match.Save), pack.NewReader(content)
	r.Fields("header", 7)
	s.Game.Unpack(r)
	s.Setup.Unpack(r)
	s.Tick = r.Int64("tick", 0, match.MaxTick)
	s.Checksum, s.Paused = r.Uint64(), r.Bool()
	snapshotSize = r.Int("size of the snapshot", 1, match.MaxSnapshotSize)
	s.Seats = make([]match.SavedSeat, s.Setup.Slots)
	for slot := range r.Array("seats", s.Setup.Slots) {
		seat := &s.Seats[slot]
		r.Fields("seat", 5)
		seat.Held, seat.Present, seat.Local = r.Bool(), r.Bool(), r.Bool()
		if !seat.Held && (seat.Present || seat.Local) {
			r.Failf("slot %d has a player, and is not held", slot)
		}
		seat.Profile.Unpack(r)
		if n := copy(seat.Tag[:], r.Bytes("tag", len(seat.Tag))); n != len(seat.Tag) {
			r.Failf("a seat's tag has %d bytes, not %d", n, len(seat.Tag))
		}
	}
	unpackExtras(r, func(name string, value *pack.Reader) bool { return unpackSetupExtra(name, value, &s.Setup) })
	return s, snapshotSize, r.End()
}

// IsSave reports whether src begins like a save, and consumes nothing.
func IsSave(src *bufio.Reader) bool { return saveFormat.begins(src) }

// ReadSaveHeader reads all of a save but its snapshot, and stops before that.
func ReadSaveHeader(r io.Reader) (*match.Save, error) {
	s, _, err := readSaveHeader(&chunkReader{src: r})
	return s, err
}

func readSaveHeader(c *chunkReader) (s *match.Save, snapshotSize int, err error) {
	content, err := saveFormat.first(c, kindHeader)
	if err != nil {
		return nil, 0, err
	}
	s, snapshotSize, err = unpackSaveHeader(content)
	if err != nil {
		return nil, 0, c.damaged("%w", err)
	}
	if c.head.mark != s.Tick {
		return nil, 0, c.damaged("the header is marked tick %d, and holds tick %d", c.head.mark, s.Tick)
	}
	return s, snapshotSize, nil
}

// ReadSave reads r to its end. It refuses a snapshot of more than maxSnapshot
// bytes before reading it; 0 stands for the format's limit. The save has a seat
// for each slot. Its schema and snapshot are unchecked: see bind.Migrate.
func ReadSave(r io.Reader, maxSnapshot int) (*match.Save, error) {
	c := &chunkReader{src: r}
	s, size, err := readSaveHeader(c)
	if err != nil {
		return nil, err
	}
	if limit := cmp.Or(maxSnapshot, match.MaxSnapshotSize); size > limit {
		return nil, fmt.Errorf("the saved world has %d bytes, and the limit is %d", size, limit)
	}
	s.Snapshot, err = readSavedWorld(c, s.Tick, size)
	if err == errCut {
		return nil, fmt.Errorf("the save is cut short after %d bytes, inside its world", c.offset)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func readSavedWorld(c *chunkReader, tick int64, size int) ([]byte, error) {
	if err := c.nextHead(); err != nil {
		return nil, err
	}
	// zstd adds a few bytes to each block that it cannot compress.
	if c.head.kind != kindKeyframe || c.head.mark != tick || int64(c.head.size) > int64(size+size/64+64) {
		return nil, c.damaged("the chunk after the header is not its world")
	}
	if err := c.nextPayload(); err != nil {
		return nil, err
	}
	snapshot, err := c.expandUpTo(size)
	if err != nil {
		return nil, err
	}
	if len(snapshot) != size {
		return nil, c.damaged("the world has %d bytes, and the header states %d", len(snapshot), size)
	}
	return snapshot, c.atEnd()
}
