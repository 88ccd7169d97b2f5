package certs

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/lockstep/lockstep/internal/base/durable"
)

// Browsers accept a pinned certificate only if it is valid for less than 14
// days. Each of ours is presented for one period, and is valid for some days on
// both sides of it, for players whose clock is off.
const (
	day    = 24 * time.Hour
	period = 7 * day
	margin = 3 * day
)

// selfSigned signs one certificate per period with a key that never changes.
// A certificate is a pure function of the key and the period, so the hashes that
// a page holds survive a restart just as the key's pin does.
type selfSigned struct {
	key *ecdsa.PrivateKey

	mu            sync.Mutex
	number        int64
	current, next *tls.Certificate
}

// SelfSigned returns a source of self-signed certificates. Its key is read from
// keyFile, which is made if it does not exist. Without a file the key is new.
func SelfSigned(keyFile string) (Source, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err == nil && keyFile != "" {
		key, err = keep(keyFile, key)
	}
	if err != nil {
		return nil, fmt.Errorf("TLS key: %w", err)
	}
	return &selfSigned{key: key}, nil
}

// Derived is [SelfSigned] with the key that 32 secret bytes stand for.
func Derived(secret []byte) (Source, error) {
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), secret)
	if err != nil { // one secret in 2^32 is too large
		return nil, fmt.Errorf("TLS key: %w; choose another fleet key", err)
	}
	return &selfSigned{key: key}, nil
}

// keep returns the key in path, after storing fresh there if there is none.
func keep(path string, fresh *ecdsa.PrivateKey) (*ecdsa.PrivateKey, error) {
	file, err := readPEM(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = store(path, fresh)
		if !errors.Is(err, fs.ErrExist) {
			return fresh, err
		}
		file, err = readPEM(path) // another server came first
	}
	if err != nil {
		return nil, err
	}
	for _, block := range file {
		key, _ := x509.ParseECPrivateKey(block.Bytes)
		if parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes); err == nil {
			key, _ = parsed.(*ecdsa.PrivateKey)
		}
		if key != nil && key.Curve == elliptic.P256() {
			return key, nil
		}
	}
	if err := file.checkPassphrase(path); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%s holds no ECDSA P-256 key in PEM form; name a new file to have one made, or give its certificate too", path)
}

func store(path string, key *ecdsa.PrivateKey) error {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(pem.Encode(f, &pem.Block{Type: "PRIVATE KEY", Bytes: der}), durable.Close(f)); err != nil {
		os.Remove(path) // half a key would stop every later start
		return err
	}
	return nil
}

func (s *selfSigned) Certificate(now time.Time) (*tls.Certificate, error) {
	current, _, err := s.at(now)
	return current, err
}

func (s *selfSigned) Pins(now time.Time) (*[sha256.Size]byte, [][sha256.Size]byte) {
	current, next, err := s.at(now)
	if err != nil {
		return nil, nil
	}
	return keyPin(current.Leaf), [][sha256.Size]byte{sha256.Sum256(current.Leaf.Raw), sha256.Sum256(next.Leaf.Raw)}
}

func (s *selfSigned) at(now time.Time) (current, next *tls.Certificate, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n := now.Unix() / int64(period/time.Second); s.current == nil || n != s.number {
		if current, err = s.sign(n); err != nil {
			return nil, nil, err
		}
		if next, err = s.sign(n + 1); err != nil {
			return nil, nil, err
		}
		s.number, s.current, s.next = n, current, next
	}
	return s.current, s.next, nil
}

func (s *selfSigned) sign(n int64) (*tls.Certificate, error) {
	start := time.Unix(n*int64(period/time.Second), 0)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(n + 1),
		Subject:      pkix.Name{CommonName: "lockstep"},
		NotBefore:    start.Add(-margin),
		NotAfter:     start.Add(period + margin),
		KeyUsage:     x509.KeyUsageDigitalSignature,
		ExtKeyUsage:  []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, s.key.Public(), repeatable{s.key})
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: s.key, Leaf: leaf}, err
}

// repeatable signs as RFC 6979 says, which crypto/ecdsa does when it is given
// no source of randomness.
type repeatable struct{ *ecdsa.PrivateKey }

func (r repeatable) Sign(_ io.Reader, digest []byte, opts crypto.SignerOpts) ([]byte, error) {
	return r.PrivateKey.Sign(nil, digest, opts)
}
