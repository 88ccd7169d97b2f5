package issuer

import (
	"context"
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/lockstep/lockstep/net/internal/secret"
)

// File is the public keys or certificates in a PEM file. They have no ids, so a
// token's kid is ignored and each key of its algorithm is tried.
func File(path string) Source {
	read := func() (jwt.Keyfunc, error) { return readFile(path) }
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// A pipe can be read once, and a second attempt may never return.
		find, err := read()
		read = func() (jwt.Keyfunc, error) { return find, err }
	}
	return Source{period: 10 * time.Second, spacing: time.Second, load: func(context.Context) (jwt.Keyfunc, error) { return read() }}
}

func readFile(path string) (jwt.Keyfunc, error) {
	blocks, err := secret.ReadPEM(path)
	if err != nil {
		return nil, err
	}
	if len(blocks) == 0 {
		return nil, fmt.Errorf("%s is not in PEM form: it has no line -----BEGIN PUBLIC KEY-----", path)
	}
	keys := map[string][]jwt.VerificationKey{}
	for _, block := range blocks {
		// A private key may follow other blocks, and is what its owner must hear of.
		if strings.Contains(block.Type, "PRIVATE") {
			return nil, fmt.Errorf("%s holds a private key, with which this server could mint tokens; `openssl pkey -in PRIVATE -pubout` prints the public one", path)
		}
	}
	for i, block := range blocks {
		var algorithm string
		key, err := publicKey(block)
		if err == nil {
			algorithm, err = algorithmOf(key)
		}
		if err != nil {
			return nil, fmt.Errorf("key %d of %s cannot be used: %w", i+1, path, err)
		}
		keys[algorithm] = append(keys[algorithm], key)
	}
	return func(t *jwt.Token) (any, error) { return jwt.VerificationKeySet{Keys: keys[t.Method.Alg()]}, nil }, nil
}

func publicKey(block *pem.Block) (crypto.PublicKey, error) {
	switch block.Type {
	case "PUBLIC KEY":
		return x509.ParsePKIXPublicKey(block.Bytes)
	case "RSA PUBLIC KEY":
		return x509.ParsePKCS1PublicKey(block.Bytes)
	case "CERTIFICATE":
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, err
		}
		return certificate.PublicKey, nil
	}
	return nil, fmt.Errorf("it is a block of the type %q", block.Type)
}
