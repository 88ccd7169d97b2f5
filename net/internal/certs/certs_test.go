package certs

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestRotationKeepsThePinAndSuitsBrowsers(t *testing.T) {
	s := must(SelfSigned(""))
	first, _ := s.Pins(epoch)
	seen := map[string]bool{}
	for now := epoch; now.Before(epoch.Add(60 * day)); now = now.Add(11 * time.Hour) {
		leaf := must(s.Certificate(now)).Leaf
		seen[string(leaf.Raw)] = true
		if life := leaf.NotAfter.Sub(leaf.NotBefore); life >= 14*day {
			t.Fatalf("valid for %v", life)
		}
		if now.Add(-2*day).Before(leaf.NotBefore) || now.Add(2*day).After(leaf.NotAfter) {
			t.Fatalf("at %v it is valid from %v to %v", now, leaf.NotBefore, leaf.NotAfter)
		}
		pin, hashes := s.Pins(now)
		if *pin != *first || *keyPin(leaf) != *first {
			t.Fatalf("the pin changed at %v", now)
		}
		for _, later := range []time.Duration{0, 7 * day} {
			if !slices.Contains(hashes, sha256.Sum256(must(s.Certificate(now.Add(later))).Leaf.Raw)) {
				t.Fatalf("the hashes of %v are useless %v later", now, later)
			}
		}
	}
	if len(seen) < 8 {
		t.Errorf("%d certificates in 60 days", len(seen))
	}
}

func TestKeyFileKeepsPinsAcrossRestarts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "key.pem")
	pin, hashes := must(SelfSigned(path)).Pins(epoch)
	edited := "\ufeff" + strings.ReplaceAll(string(must(os.ReadFile(path))), "\n", "\r\n")
	if err := os.WriteFile(path, []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	again, hashesAgain := must(SelfSigned(path)).Pins(epoch)
	if *again != *pin || !slices.Equal(hashes, hashesAgain) {
		t.Error("the pins changed with a restart")
	}
	if other, _ := must(SelfSigned("")).Pins(epoch); *other == *pin {
		t.Error("a new key has the same pin")
	}
}

func TestForeignKeyFileIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes")
	if err := os.WriteFile(path, []byte("precious"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := SelfSigned(path); err == nil || strings.Contains(err.Error(), "precious") {
		t.Errorf("got %v", err)
	}
	if got := string(must(os.ReadFile(path))); got != "precious" {
		t.Errorf("the file now holds %q", got)
	}
}

func TestFilesAreReloadedOnceTheyArePaired(t *testing.T) {
	dir := t.TempDir()
	write := func(name, kind string, der []byte) {
		if err := os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	writeCert := func(c *tls.Certificate) { write("cert", "CERTIFICATE", c.Leaf.Raw) }
	writeKey := func(c *tls.Certificate) { write("key", "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(c.PrivateKey))) }
	old, renewed := must(must(SelfSigned("")).Certificate(epoch)), must(must(SelfSigned("")).Certificate(epoch))
	writeCert(old)
	writeKey(old)
	var log bytes.Buffer
	s := must(Files(filepath.Join(dir, "cert"), filepath.Join(dir, "key"), false, slog.New(slog.NewTextHandler(&log, nil))))

	writeCert(renewed)
	for i := range 3 {
		if !must(s.Certificate(epoch.Add(time.Duration(i) * recheck))).Leaf.Equal(old.Leaf) {
			t.Fatal("a certificate is presented without its key")
		}
	}
	if n := strings.Count(log.String(), "keeping the old"); n != 1 {
		t.Errorf("%d warnings, want 1:\n%s", n, &log)
	}
	writeKey(renewed)
	if !must(s.Certificate(epoch.Add(time.Minute))).Leaf.Equal(renewed.Leaf) {
		t.Error("the renewed certificate is not presented")
	}
}
