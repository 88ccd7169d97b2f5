package certs

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"regexp"
	"slices"

	"github.com/lockstep/lockstep/net/internal/secret"
)

// pemFile is the blocks of one file.
type pemFile []*pem.Block

// opening matches where a block begins, unless that line is commented out. The
// second form is what its dashes become when UTF-8 is appended to UTF-16.
var opening = regexp.MustCompile(`(?m)^[^#\n]*(-----BEGIN |\x{2d2d}{2}[^\x{2d2d}])`)

// readPEM refuses a file with a block that package pem would skip in silence,
// since a chain that lacks its intermediate fails only on the players' machines.
func readPEM(path string) (pemFile, error) {
	text, err := secret.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// Each of the files that were joined into this one may have brought a mark.
	text = bytes.ReplaceAll(text, []byte("\ufeff"), []byte("\n"))
	var file pemFile
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		file = append(file, block)
	}
	if begun := len(opening.FindAll(text, -1)); begun > len(file) {
		return nil, fmt.Errorf("%s has a PEM block that cannot be read: it is cut, indented, in another encoding, or not on lines of its own", path)
	}
	return file, nil
}

func (f pemFile) text() (text []byte) {
	for _, block := range f {
		text = append(text, pem.EncodeToMemory(block)...)
	}
	return text
}

// checkPassphrase explains a file in which no key was found, if that is why.
func (f pemFile) checkPassphrase(path string) error {
	if slices.ContainsFunc(f, func(b *pem.Block) bool { return b.Type == "ENCRYPTED PRIVATE KEY" || b.Headers["DEK-Info"] != "" }) {
		return fmt.Errorf("the key in %s has a passphrase; `openssl pkey -in OLD -out NEW` makes a copy without one", path)
	}
	return nil
}
