package replayfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// format is one of the two kinds of file.
type format struct {
	magic, name, extension string
	errOther               error // for a file of the other format
}

// The errors for a good file of the other format.
var (
	ErrIsReport = errors.New("the file is a desync report, not a replay")
	ErrIsReplay = errors.New("the file is a replay, not a desync report")
)

var (
	replayFormat = format{"LSREPLAY", "replay", ".replay", ErrIsReport}
	reportFormat = format{"LSDESYNC", "desync report", ".desync", ErrIsReplay}
)

const preambleSize = 16

// lfsPointer begins what a checkout without Git LFS has in place of a file.
const lfsPointer = "version https://"

func (f format) preamble(version uint32) []byte {
	b := le.AppendUint32([]byte(f.magic), version)
	return le.AppendUint32(b, uint32(xxhash.Sum64(b)))
}

// versionFor returns the version of a file with or without extras.
func versionFor(extras bool) uint32 {
	if extras {
		return Version
	}
	return plainVersion
}

// first reads the preamble, and the content of the chunk that must follow it.
func (f format) first(c *chunkReader, kind byte) ([]byte, error) {
	var b [preambleSize]byte
	n, err := io.ReadFull(c.src, b[:])
	c.offset = int64(n)
	magic, version := string(b[:min(n, len(f.magic))]), le.Uint32(b[len(f.magic):])
	switch {
	case err != nil && cutOr(err) != errCut:
		return nil, err
	case n == 0:
		return nil, errors.New("the file is empty")
	case magic != f.magic && (magic == replayFormat.magic || magic == reportFormat.magic):
		return nil, f.errOther
	case string(b[:]) == lfsPointer:
		return nil, fmt.Errorf("the file is a Git LFS pointer, not the %s itself; run git lfs pull", f.name)
	case b == [preambleSize]byte{}:
		return nil, fmt.Errorf("the file is not a lockstep %s: it begins with zeros, as one may after a power failure", f.name)
	case !strings.HasPrefix(f.magic, magic):
		return nil, fmt.Errorf("the file is not a lockstep %s", f.name)
	case n < preambleSize:
		return nil, f.cutAt(c.offset)
	case string(b[:]) != string(f.preamble(version)) || version == 0:
		return nil, c.damaged("the format version fails its check")
	case version > Version:
		return nil, fmt.Errorf("the %s has format version %d, and this program reads up to version %d; use a newer release", f.name, version, Version)
	}
	c.version = version
	content, err := c.expect(kind)
	if err == errCut {
		err = f.cutAt(c.offset)
	}
	return content, err
}

func (f format) cutAt(size int64) error {
	return fmt.Errorf("the %s is cut short after %d bytes, inside its first chunk", f.name, size)
}
