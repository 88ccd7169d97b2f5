package replayfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lockstep/lockstep/internal/base/text"
)

// createIn makes dir and a new file in it, named after parts and the time. A
// random suffix keeps apart the files of peers that share a folder.
func createIn(dir, extension string, parts ...string) (*os.File, error) {
	var words []string
	for _, part := range parts {
		if word := text.FileName(part); word != "" {
			words = append(words, word)
		}
	}
	stem := strings.Join(append(words, time.Now().UTC().Format("20060102-150405")), "-")
	err := os.MkdirAll(dir, 0o777)
	for again := err == nil; again; again = errors.Is(err, fs.ErrExist) {
		var f *os.File
		if f, err = CreateNew(filepath.Join(dir, stem+"-"+strings.ToLower(rand.Text()[:6])+extension)); err == nil {
			return f, nil
		}
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // without the name of a file that the user never chose
	}
	return nil, fmt.Errorf("cannot write to the folder %q: %w", dir, err)
}

// CreateNew creates a file, unless there is one at path.
func CreateNew(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// CheckDir makes dir if need be, and proves that a file can be written there.
func CheckDir(dir string) error {
	f, err := createIn(dir, ".tmp")
	if err != nil {
		return err
	}
	_, err = f.WriteString(replayFormat.magic)
	return cmp.Or(err, f.Close(), os.Remove(f.Name()))
}
