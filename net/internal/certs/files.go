package certs

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// recheck is the shortest time between two readings of the files. They are read
// and not merely examined, because a renewal may keep their size and date.
const recheck = time.Second

type files struct {
	certFile, keyFile string
	browsers          bool
	log               *slog.Logger

	mu      sync.Mutex
	current *tls.Certificate
	checked time.Time

	kept, outdated, unpinnable warning
}

// warning is logged once for as long as its cause stays the same.
type warning struct{ cause string }

func (w *warning) set(log *slog.Logger, message string, cause error) {
	switch {
	case cause == nil:
		w.cause = ""
	case cause.Error() != w.cause:
		w.cause = cause.Error()
		log.Warn(message, "error", cause)
	}
}

// Files returns a source that reads a certificate chain and its key from PEM
// files, and notices when they change. While they do not make a pair, as in the
// middle of a renewal, it keeps the last pair; and it never gives up one that is
// valid for one that is not. If browsers are expected, it warns of a certificate
// that they would refuse.
func Files(certFile, keyFile string, browsers bool, log *slog.Logger) (Source, error) {
	f := &files{certFile: certFile, keyFile: keyFile, browsers: browsers, log: log}
	var err error
	if f.current, err = f.read(); err != nil {
		return nil, fmt.Errorf("TLS certificate: %w", err)
	}
	return f, nil
}

func (f *files) read() (*tls.Certificate, error) {
	chain, err := readPEM(f.certFile)
	if err != nil {
		return nil, err
	}
	key, err := readPEM(f.keyFile)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(chain.text(), key.text())
	if err != nil {
		return nil, cmp.Or(key.checkPassphrase(f.keyFile), fmt.Errorf("%s and %s: %w", f.certFile, f.keyFile, err))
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
	f.kept.set(f.log, "keeping the old certificate", f.reload(now))
	// It is still served, as a native client with a pin does not mind its dates.
	f.outdated.set(f.log, "browsers, and clients without a pin, will refuse this server", checkDates(f.current.Leaf, now))
	var unpinnable error
	if f.browsers && ownIssuer(f.current.Leaf) {
		unpinnable = checkPinnable(f.current.Leaf)
	}
	f.unpinnable.set(f.log, "browsers will refuse this self-signed certificate; without a certificate file the server makes one that they take", unpinnable)
	return f.current, nil
}

// reload takes what is in the files now, or says why not.
func (f *files) reload(now time.Time) error {
	pair, err := f.read()
	if err != nil {
		return err
	}
	if err := checkDates(pair.Leaf, now); err != nil && checkDates(f.current.Leaf, now) == nil {
		return fmt.Errorf("%s: %w", f.certFile, err)
	}
	if !pair.Leaf.Equal(f.current.Leaf) {
		f.log.Info("certificate reloaded", "expires", pair.Leaf.NotAfter)
	}
	f.current = pair
	return nil
}

func (f *files) Pins(now time.Time) (*[sha256.Size]byte, [][sha256.Size]byte) {
	c, _ := f.Certificate(now)
	if !ownIssuer(c.Leaf) {
		return nil, nil
	}
	return keyPin(c.Leaf), [][sha256.Size]byte{sha256.Sum256(c.Leaf.Raw)}
}

func ownIssuer(c *x509.Certificate) bool { return bytes.Equal(c.RawIssuer, c.RawSubject) }
