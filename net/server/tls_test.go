package server_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
)

func TestPinSurvivesARestart(t *testing.T) {
	c := server.Config{KeyFile: filepath.Join(t.TempDir(), "tls.key")}
	first := nettest.Listen(t, c)
	url := first.URL()
	first.Close()
	c.Address = first.Addr().String()
	second := nettest.Listen(t, c)
	if second.URL() != url {
		t.Errorf("%s became %s", url, second.URL())
	}
	sit(t, second, client.Config{})
}

// issue writes a new key and an authority's certificate for it, and returns its pin.
func issue(t *testing.T, c *server.Config) [sha256.Size]byte {
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	_, authorityKey, _ := ed25519.GenerateKey(rand.Reader)
	leaf := &x509.Certificate{DNSNames: []string{"*.play.example", "play.example"}, NotAfter: time.Now().Add(time.Hour)}
	authority := &x509.Certificate{Subject: pkix.Name{CommonName: "authority"}}
	for path, block := range map[string]*pem.Block{
		c.CertFile: {Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, leaf, authority, public, authorityKey))},
		c.KeyFile:  {Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))},
	} {
		if err := os.WriteFile(path, pem.EncodeToMemory(block), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return sha256.Sum256(must(x509.MarshalPKIXPublicKey(public)))
}

func TestPublicHostGetsThePortAndIsCheckedAgainstTheCertificate(t *testing.T) {
	t.Parallel()
	c := server.Config{CertFile: filepath.Join(t.TempDir(), "cert.pem"), KeyFile: filepath.Join(t.TempDir(), "key.pem")}
	issue(t, &c)
	for host, certified := range map[string]bool{"eu.play.example": true, "other.example": false} {
		c.PublicAddress = host
		s, log := logged(t, c)
		if want := fmt.Sprint("lockstep://", host, ":", s.Addr().(*net.UDPAddr).Port); s.URL() != want {
			t.Errorf("the URL is %s, want %s", s.URL(), want)
		}
		s.Close()
		if strings.Contains(log.String(), "not for the URL's host") == certified {
			t.Errorf("%s: the log has %q", host, log)
		}
	}
}

func TestExpiryOfTheCertificateIsAMetric(t *testing.T) {
	t.Parallel()
	c := server.Config{CertFile: filepath.Join(t.TempDir(), "cert.pem"), KeyFile: filepath.Join(t.TempDir(), "key.pem")}
	issue(t, &c)
	want := must(tls.LoadX509KeyPair(c.CertFile, c.KeyFile)).Leaf.NotAfter.Unix()
	if got := metric(t, nettest.Listen(t, c), "certificate_expiry_timestamp_seconds"); int64(got) != want {
		t.Errorf("got %f, want %d", got, want)
	}
}

// resetToken returns the secret with which a server disowns a connection that it does not know.
func resetToken(t *testing.T, s *nettest.Server) [16]byte {
	conn := must(net.Dial("udp", s.Addr().String()))
	defer conn.Close()
	conn.SetDeadline(time.Now().Add(nettest.Patience))
	packet := [100]byte{0x40} // a short header
	must(conn.Write(packet[:]))
	n := must(conn.Read(packet[:]))
	return [16]byte(packet[n-16 : n])
}

func TestServersThatShareAKeyCannotResetEachOthersClients(t *testing.T) {
	c := server.Config{KeyFile: filepath.Join(t.TempDir(), "tls.key")}
	first, other := nettest.Listen(t, c), nettest.Listen(t, c)
	token := resetToken(t, first)
	if resetToken(t, other) == token {
		t.Error("two servers have one token")
	}
	first.Close()
	c.Address = first.Addr().String()
	if resetToken(t, nettest.Listen(t, c)) != token {
		t.Error("a restart changed the token")
	}
}

func TestCertificateIsRenewedUnderARunningMatch(t *testing.T) {
	t.Parallel()
	c := server.Config{CertFile: filepath.Join(t.TempDir(), "cert.pem"), KeyFile: filepath.Join(t.TempDir(), "key.pem")}
	old := issue(t, &c)
	s := nettest.Listen(t, c)
	if want := fmt.Sprint("lockstep://play.example:", s.Addr().(*net.UDPAddr).Port); s.URL() != want || s.BrowserURL() != want {
		t.Errorf("the URLs are %s and %s, want %s", s.URL(), s.BrowserURL(), want)
	}
	p := nettest.Join(t, fmt.Sprintf("lockstep://%s/pin=%x", s.Addr(), old), game, client.Config{Players: 1})
	renewed := fmt.Sprintf("lockstep://%s/pin=%x", s.Addr(), issue(t, &c))
	nettest.Await(t, "the new certificate", func() bool {
		p.Advance(15)
		c, err := client.Dial(t.Context(), renewed, game, client.Config{Room: "other"})
		return err == nil && c.Close() == nil
	})
	p.Advance(15)
}
