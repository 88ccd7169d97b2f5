package replayfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/internal/world/schema"
)

// format is one of the kinds of file.
type format struct {
	magic, name, extension string
	newest                 uint32 // version
}

var (
	replayFormat = format{"LSREPLAY", "replay", ".replay", Version}
	reportFormat = format{"LSDESYNC", "desync report", ".desync", Version}
	saveFormat   = format{"LSSAVEGM", "save", ".save", SaveVersion}
)

// These begin the error for a file of another format than was asked for.
var (
	ErrIsReplay = errors.New("the file is a replay")
	ErrIsReport = errors.New("the file is a desync report")
	ErrIsSave   = errors.New("the file is a save")
)

var errByMagic = map[string]error{replayFormat.magic: ErrIsReplay, reportFormat.magic: ErrIsReport, saveFormat.magic: ErrIsSave}

// begins reports whether src begins like a file of this format, and consumes nothing.
func (f format) begins(src *bufio.Reader) bool {
	magic, _ := src.Peek(len(f.magic))
	return string(magic) == f.magic
}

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
	case magic != f.magic && errByMagic[magic] != nil:
		return nil, fmt.Errorf("%w, not a %s", errByMagic[magic], f.name)
	case strings.HasPrefix(magic, schema.Magic):
		return nil, fmt.Errorf("the file is a bare snapshot from sim.Encode, not a %s; read it with sim.Decode", f.name)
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
	case version > f.newest:
		return nil, fmt.Errorf("the %s has format version %d, and this program reads up to version %d; use a newer release", f.name, version, f.newest)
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
