package schema

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cespare/xxhash/v2"
)

const (
	// Magic begins every snapshot.
	Magic           = "LSWS"
	snapshotVersion = 1
	headerSize      = len(Magic) + 1 + 8

	// Overhead is the size of a snapshot's header and trailer.
	Overhead = headerSize + 8
)

// AppendHeader starts a snapshot of a world with this fingerprint.
func AppendHeader(b []byte, fingerprint uint64) []byte {
	return binary.LittleEndian.AppendUint64(append(append(b, Magic...), snapshotVersion), fingerprint)
}

// AppendTrailer ends the snapshot b.
func AppendTrailer(b []byte) []byte { return binary.LittleEndian.AppendUint64(b, xxhash.Sum64(b)) }

// Body returns what lies between the header and the trailer of a snapshot that
// Open accepts.
func Body(snapshot []byte) []byte { return snapshot[headerSize : len(snapshot)-8] }

// Reader takes the body of a snapshot apart. It keeps its first error, and
// returns nothing after it.
type Reader struct {
	rest []byte
	err  error
}

// Open checks a snapshot's header and trailer.
func Open(data []byte, fingerprint uint64) (*Reader, error) {
	switch {
	case len(data) == 0:
		return nil, errors.New("snapshot is empty")
	case !bytes.HasPrefix(data, []byte(Magic)):
		return nil, errors.New("not a snapshot of a world")
	case len(data) < Overhead:
		return nil, errors.New("snapshot is cut short")
	case data[len(Magic)] != snapshotVersion:
		return nil, fmt.Errorf("snapshot has format version %d, and this program reads version %d", data[len(Magic)], snapshotVersion)
	}
	end := len(data) - 8
	if xxhash.Sum64(data[:end]) != binary.LittleEndian.Uint64(data[end:]) {
		return nil, errors.New("snapshot is damaged or cut short")
	}
	if got := binary.LittleEndian.Uint64(data[headerSize-8:]); got != fingerprint {
		return nil, fmt.Errorf("snapshot is of another World type (fingerprint %016x, not %016x)", got, fingerprint)
	}
	return &Reader{rest: data[headerSize:end]}, nil
}

// Values returns the canonical bytes of count values of the plain node n.
func (r *Reader) Values(n *Node, count int) []byte {
	if r.err == nil && int64(count)*int64(n.Size) > int64(len(r.rest)) {
		r.err = errors.New("a length reaches past its end")
	}
	if r.err != nil {
		return nil
	}
	b := r.rest[:count*n.Size]
	r.rest = r.rest[len(b):]
	if n.holdsBool() {
		check := func(at int, scalar *Node) {
			if scalar.Kind == Bool && b[at] > 1 {
				r.err = errors.New("a bool is neither 0 nor 1")
			}
		}
		for at := 0; at < len(b); at += n.Size {
			n.Scalars(at, check)
		}
	}
	return b
}

var lengthNode = Scalar(Uint32)

// Rows returns the length and the canonical bytes of an array of a container.
func (r *Reader) Rows(elem *Node) (int, []byte) {
	b := r.Values(lengthNode, 1)
	if r.err != nil {
		return 0, nil
	}
	count := binary.LittleEndian.Uint32(b)
	if count > MaxRows {
		r.err = fmt.Errorf("an array has %d rows, and the limit is %d", count, MaxRows)
	}
	b = r.Values(elem, int(count))
	if r.err != nil {
		return 0, nil
	}
	return int(count), b
}

// Close reports the first error, or bytes that were left over.
func (r *Reader) Close() error {
	if r.err == nil && len(r.rest) > 0 {
		r.err = errors.New("bytes follow the world")
	}
	if r.err != nil {
		return fmt.Errorf("snapshot is damaged: %w", r.err)
	}
	return nil
}

func (n *Node) holdsBool() bool {
	for _, f := range n.Fields {
		if f.holdsBool() {
			return true
		}
	}
	return n.Kind == Bool || n.Elem != nil && n.Elem.holdsBool()
}
