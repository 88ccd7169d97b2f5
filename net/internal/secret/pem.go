package secret

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"regexp"
)

// opening matches where a block begins, unless that line is commented out. The
// second form is what its dashes become when UTF-8 is appended to UTF-16.
var opening = regexp.MustCompile(`(?m)^[^#\n]*(-----BEGIN |\x{2d2d}{2}[^\x{2d2d}])`)

// ReadPEM refuses a file with a block that package pem would skip in silence,
// since a missing intermediate or public key fails only on the players' machines.
func ReadPEM(path string) ([]*pem.Block, error) {
	text, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	// Each of the files that were joined into this one may have brought a mark.
	text = bytes.ReplaceAll(text, []byte("\ufeff"), []byte("\n"))
	var file []*pem.Block
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		file = append(file, block)
	}
	if begun := len(opening.FindAll(text, -1)); begun > len(file) {
		return nil, fmt.Errorf("%s has a PEM block that cannot be read: it is cut, indented, in another encoding, or not on lines of its own", path)
	}
	return file, nil
}
