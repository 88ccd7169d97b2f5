package certs

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// folder is an operator's certificate and key, and the server's log.
type folder struct {
	t   *testing.T
	dir string
	key crypto.Signer
	log strings.Builder
}

func newFolder(t *testing.T, key crypto.Signer) *folder {
	f := &folder{t: t, dir: t.TempDir(), key: key}
	f.write("key", block("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key))))
	return f
}

func p256() crypto.Signer { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func block(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func (f *folder) write(name, text string) {
	if err := os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o600); err != nil {
		f.t.Fatal(err)
	}
}

// certificate returns one that is valid between two days, counted from the epoch.
func (f *folder) certificate(from, to time.Duration) string {
	c := &x509.Certificate{NotBefore: epoch.Add(from * day), NotAfter: epoch.Add(to * day)}
	return block("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, c, c, f.key.Public(), f.key)))
}

func (f *folder) open(browsers bool) (Source, error) {
	return Files(filepath.Join(f.dir, "cert"), filepath.Join(f.dir, "key"), browsers, slog.New(slog.NewTextHandler(&f.log, nil)))
}

func TestValidCertificateOutlastsARenewalThatIsNot(t *testing.T) {
	f := newFolder(t, p256())
	f.write("cert", f.certificate(0, 30))
	s := must(f.open(false))
	for _, step := range []struct {
		install       string
		today, expiry time.Duration
		line          string
	}{
		{f.certificate(-9, -1), 1, 30, "expired on 2029-12-31"},
		{"", 2, 30, ""},
		{f.certificate(5, 60), 3, 30, "not valid until 2030-01-06"},
		{"", 6, 60, "certificate reloaded"},
		{"", 61, 60, "will refuse this server"},
		{"", 62, 60, ""},
	} {
		if step.install != "" {
			f.write("cert", step.install)
		}
		f.log.Reset()
		expiry := must(s.Certificate(epoch.Add(step.today * day))).Leaf.NotAfter
		if log := f.log.String(); !expiry.Equal(epoch.Add(step.expiry*day)) || !strings.Contains(log, step.line) || step.line == "" && log != "" {
			t.Errorf("day %d: it expires on %v, and the log has %q", step.today, expiry, log)
		}
	}
}

func TestWarningOfACertificateThatBrowsersCannotPin(t *testing.T) {
	for _, c := range []struct {
		key      crypto.Signer
		days     time.Duration
		browsers bool
		warning  string
	}{
		{must(rsa.GenerateKey(rand.Reader, 1024)), 10, true, "not ECDSA P-256"},
		{p256(), 365, true, "more than 14 days"},
		{p256(), 365, false, ""},
		{p256(), 10, true, ""},
	} {
		f := newFolder(t, c.key)
		f.write("cert", f.certificate(0, c.days))
		must(must(f.open(c.browsers)).Certificate(epoch))
		if log := f.log.String(); !strings.Contains(log, c.warning) || c.warning == "" && log != "" {
			t.Errorf("want %q, got %q", c.warning, log)
		}
	}
}

func TestJoinedChainIsServedWholeOrRefused(t *testing.T) {
	f := newFolder(t, p256())
	leaf, issuer := f.certificate(0, 1), f.certificate(0, 2)
	wide := func(text string) string {
		return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
	}
	for name, c := range map[string]struct{ chain, err string }{
		"two marks":                {chain: "\ufeff" + leaf + "\ufeff" + issuer},
		"two marks, no line break": {chain: "\ufeff" + strings.TrimSpace(leaf) + "\ufeff" + issuer},
		"two of UTF-16":            {chain: wide(leaf) + wide(issuer)},
		"comments":                 {chain: "subject=Soci\xe9t\xe9\n" + leaf + "# -----BEGIN CERTIFICATE-----\n" + issuer + "\x00"},
		"UTF-8, then UTF-16":       {leaf + wide(issuer), "UTF-16"},
		"UTF-16, then UTF-8":       {wide(leaf) + issuer, "another encoding"},
		"no line break":            {leaf + strings.TrimSpace(issuer) + issuer, "lines of its own"},
		"indented":                 {leaf + " " + issuer, "indented"},
		"cut":                      {leaf + issuer[:200], "cut"},
	} {
		f.write("cert", c.chain)
		s, err := f.open(false)
		if (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("%s: got %v, want %q", name, err, c.err)
		} else if err == nil && len(must(s.Certificate(epoch)).Certificate) != 2 {
			t.Errorf("%s: the chain is not whole", name)
		}
	}
}

func TestKeyWithAPassphraseIsCalledThat(t *testing.T) {
	f := newFolder(t, p256())
	f.write("cert", f.certificate(0, 1))
	legacy := &pem.Block{Type: "EC PRIVATE KEY", Headers: map[string]string{"Proc-Type": "4,ENCRYPTED", "DEK-Info": "AES-256-CBC,00"}, Bytes: []byte("sealed")}
	for _, key := range []string{block("ENCRYPTED PRIVATE KEY", []byte("sealed")), string(pem.EncodeToMemory(legacy))} {
		f.write("key", key)
		_, paired := f.open(false)
		_, alone := SelfSigned(filepath.Join(f.dir, "key"))
		for _, err := range []error{paired, alone} {
			if err == nil || !strings.Contains(err.Error(), "has a passphrase") {
				t.Errorf("got %v", err)
			}
		}
	}
}
