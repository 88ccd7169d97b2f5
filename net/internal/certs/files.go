package certs

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/lockstep/lockstep/net/internal/secret"
)

// recheck is the shortest time between two readings of the files. They are read
// and not merely examined, because a renewal may keep their size and date.
const recheck = time.Second

type files struct {
	certFile, keyFile string
	log               *slog.Logger

	mu      sync.Mutex
	current *tls.Certificate
	checked time.Time
	failure string // the last one logged
}

// Files returns a source that reads a certificate chain and its key from PEM
// files, and notices when they change. While they do not make a valid pair, as in
// the middle of a renewal, it keeps the last pair that was.
func Files(certFile, keyFile string, log *slog.Logger) (Source, error) {
	f := &files{certFile: certFile, keyFile: keyFile, log: log}
	var err error
	if f.current, err = f.read(); err != nil {
		return nil, fmt.Errorf("TLS certificate: %w", err)
	}
	return f, nil
}

func (f *files) read() (*tls.Certificate, error) {
	chain, err := secret.ReadFile(f.certFile)
	if err != nil {
		return nil, err
	}
	key, err := secret.ReadFile(f.keyFile)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, fmt.Errorf("%s and %s: %w", f.certFile, f.keyFile, err)
	}
	return &pair, nil
}

func (f *files) Certificate(now time.Time) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if now.Sub(f.checked).Abs() < recheck {
		return f.current, nil
	}
	f.checked = now
	pair, err := f.read()
	if err != nil {
		if err.Error() != f.failure {
			f.failure = err.Error()
			f.log.Warn("keeping the old certificate", "error", err)
		}
		return f.current, nil
	}
	if !bytes.Equal(pair.Leaf.Raw, f.current.Leaf.Raw) {
		f.log.Info("certificate reloaded", "expires", pair.Leaf.NotAfter)
	}
	f.current, f.failure = pair, ""
	return pair, nil
}

func (f *files) Pins(now time.Time) (*[sha256.Size]byte, [][sha256.Size]byte) {
	c, _ := f.Certificate(now)
	if !bytes.Equal(c.Leaf.RawIssuer, c.Leaf.RawSubject) {
		return nil, nil
	}
	return keyPin(c.Leaf), [][sha256.Size]byte{sha256.Sum256(c.Leaf.Raw)}
}
