// Package secret reads keys, tokens and certificates from files, whichever
// editor or shell wrote them. Its errors quote nothing that is secret.
package secret

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the size of the largest file that is read.
const MaxFileSize = 1 << 20

// ReadFile returns the text of a file without its byte order mark and the white
// space around it. UTF-16 with a mark, which Windows PowerShell writes, becomes UTF-8.
func ReadFile(path string) ([]byte, error) {
	b, err := read(path)
	if err != nil {
		return nil, err
	}
	if err := checkEncoding(path, b); err != nil {
		return nil, err
	}
	return b, nil
}

func read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	b, err := io.ReadAll(io.LimitReader(f, MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(b) > MaxFileSize {
		return nil, fmt.Errorf("%s is larger than 1 MiB", path)
	}
	// UTF-16 can end its last line with a zero byte. A tool that wants a line feed
	// at the end of every file then adds one, which is half a character.
	if bytes.HasPrefix(b, []byte("\xff\xfe")) && bytes.HasSuffix(b, []byte("\n\x00\n")) {
		b = b[:len(b)-1]
	}
	b, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), b)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	b = bytes.Trim(b, " \t\r\n")
	if len(b) == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	return b, nil
}

// checkEncoding refuses zero bytes, except at the end, where C programs leave one.
func checkEncoding(path string, text []byte) error {
	if bytes.IndexByte(bytes.TrimRight(text, "\x00"), 0) >= 0 {
		return fmt.Errorf("%s has zero bytes, like UTF-16 without a byte order mark; save it as UTF-8", path)
	}
	return nil
}
