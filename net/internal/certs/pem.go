package certs

import (
	"encoding/pem"
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/net/internal/secret"
)

// pemFile is the blocks of one file.
type pemFile []*pem.Block

func readPEM(path string) (pemFile, error) { return secret.ReadPEM(path) }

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
