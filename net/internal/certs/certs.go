// Package certs supplies a server's TLS certificate: from files that may be
// renewed while it runs, or self-signed and rotated often enough for browsers.
package certs

import (
	"crypto"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"time"
)

// Source is a certificate that changes with time. It is safe for concurrent use.
type Source interface {
	// Certificate returns the certificate to present at that moment.
	Certificate(now time.Time) (*tls.Certificate, error)
	// Pins returns what clients need in place of a trusted root: the hash of
	// the public key, and the hashes of the current and the next certificate.
	// The key's hash is nil if the certificate is not self-signed.
	Pins(now time.Time) (key *[sha256.Size]byte, certificates [][sha256.Size]byte)
}

// Secret derives 32 bytes for one purpose from a certificate's private key, so
// that they are the same after a restart with that key.
func Secret(c *tls.Certificate, purpose string) ([32]byte, error) {
	der, err := x509.MarshalPKCS8PrivateKey(c.PrivateKey)
	if err != nil {
		return [32]byte{}, err
	}
	b, err := hkdf.Key(crypto.SHA256.New, der, nil, purpose, 32)
	if err != nil {
		return [32]byte{}, err
	}
	return [32]byte(b), nil
}

func keyPin(c *x509.Certificate) *[sha256.Size]byte {
	return new(sha256.Sum256(c.RawSubjectPublicKeyInfo))
}
