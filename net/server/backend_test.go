package server_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
)

// signer is a key of a studio's backend.
type signer struct {
	id     string
	method jwt.SigningMethod
	key    crypto.Signer
}

func newSigner(id string) signer {
	return signer{id, jwt.SigningMethodES256, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
}

func (s signer) token(change ...string) string {
	c := jwt.MapClaims{"iss": "studio", "aud": "game", "room": "r", "sub": "p-" + s.id, "role": "player", "exp": time.Now().Add(time.Hour).Unix()}
	if change != nil {
		c[change[0]] = change[1]
	}
	t := jwt.NewWithClaims(s.method, c)
	if s.id != "" {
		t.Header["kid"] = s.id
	}
	return must(t.SignedString(s.key))
}

func publicPEM(signers ...signer) (text []byte) {
	for _, s := range signers {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(s.key.Public()))})...)
	}
	return text
}

func fileOf(t *testing.T, text []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "keys.pem")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// keyServer serves a JWKS, or an error while it has none.
type keyServer struct {
	*httptest.Server
	set     atomic.Pointer[jwkset.JWKSMarshal]
	fetches atomic.Int64
}

func serveKeys(t *testing.T, signers ...signer) *keyServer {
	k := new(keyServer)
	k.publish(signers...)
	k.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		k.fetches.Add(1)
		if set := k.set.Load(); set != nil {
			json.NewEncoder(w).Encode(set)
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	t.Cleanup(k.Close)
	return k
}

func (k *keyServer) publish(signers ...signer) {
	var set jwkset.JWKSMarshal
	for _, s := range signers {
		options := jwkset.JWKOptions{Metadata: jwkset.JWKMetadataOptions{KID: s.id}}
		set.Keys = append(set.Keys, must(jwkset.NewJWKFromKey(s.key.Public(), options)).Marshal())
	}
	k.set.Store(&set)
}

func (k *keyServer) config() server.Config {
	return server.Config{TokenJWKS: k.URL + "/keys?access=hunter2", TokenIssuer: "studio", TokenAudience: "game"}
}

func TestTokensOfABackend(t *testing.T) {
	nettest.NoLeaks(t)
	es := newSigner("es")
	signers := []signer{
		es, {"rs", jwt.SigningMethodRS256, must(rsa.GenerateKey(rand.Reader, 2048))},
		{"ed", jwt.SigningMethodEdDSA, ed25519.NewKeyFromSeed(key[:32])},
	}
	valid := plus(plus(claims("r", "p", "player", time.Hour), "iss", `"studio"`), "aud", `"game"`)
	for name, config := range map[string]server.Config{
		"file": {TokenPublicKeyFile: fileOf(t, publicPEM(signers...)), TokenIssuer: "studio", TokenAudience: "game"},
		"JWKS": serveKeys(t, signers...).config(),
	} {
		t.Run(name, func(t *testing.T) {
			config.Room.Players = 5
			s := nettest.Listen(t, config)
			for _, c := range [][2]string{
				{mint("none", nil, nil, valid), "its algorithm is none"},
				{mint("HS256", sha256.New, publicPEM(es), valid), "its algorithm is HS256"},
				{mint("XY1", sha256.New, key, valid), "not signed with ES256, RS256 or EdDSA"},
				{signer{"rs", jwt.SigningMethodPS256, signers[1].key}.token(), "its algorithm is PS256"},
				{newSigner("es").token(), "any ES256 key"},
				{newSigner("rs").token(), "any ES256 key"},
				{es.token("iss", "rival"), `"iss" is not "studio"`},
				{es.token("aud", "shop"), `"aud" lacks "game"`},
				{"Bearer " + es.token(), `begins with "Bearer "`},
				{"", "needs a join token"},
			} {
				refused(t, s, client.Config{Token: c[0]}, client.Denied, c[1])
			}
			for _, signer := range append(signers, signer{"", es.method, es.key}) {
				sit(t, s, client.Config{Token: signer.token()})
			}
		})
	}
}

func TestNewKeyWorksAtOnceAndTheOldOneEnds(t *testing.T) {
	t.Parallel()
	old, next := newSigner("old"), newSigner("next")
	keys, path := serveKeys(t, old), fileOf(t, publicPEM(old))
	servers := []*nettest.Server{nettest.Listen(t, keys.config()), nettest.Listen(t, server.Config{TokenPublicKeyFile: path})}
	keys.publish(next)
	if err := os.WriteFile(path, publicPEM(next), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, s := range servers {
		var players sync.WaitGroup
		for range 16 {
			players.Go(func() {
				if _, err := s.ReadToken(next.token()); err != nil {
					t.Error(err)
				}
			})
		}
		players.Wait()
		_, err := s.ReadToken(old.token())
		wantPhrase(t, err, "any ES256 key")
	}
	if n := keys.fetches.Load(); n != 3 {
		t.Errorf("%d fetches, want one each for the start, the new key and the old one", n)
	}
}

func TestJWKSThatFailsHarmsOnlyUnknownKeys(t *testing.T) {
	t.Parallel()
	known, log := newSigner("known"), new(nettest.Log)
	keys := serveKeys(t, known)
	config := keys.config()
	config.Logger = slog.New(slog.NewTextHandler(log, nil))
	s := nettest.Listen(t, config)
	keys.set.Store(nil)
	refused(t, s, client.Config{Token: newSigner("new").token()}, client.Denied, "cannot get the backend's current keys")
	sit(t, s, client.Config{Token: known.token()})
	if n := metric(t, s, "token_key_errors_total"); n != 1 {
		t.Errorf("%v errors were counted", n)
	}
	s.Close()
	if text := log.String(); !strings.Contains(text, "status 502") || strings.Contains(text, "hunter2") {
		t.Errorf("the log is\n%s", text)
	}
}

func TestBadBackendStopsTheStart(t *testing.T) {
	nettest.NoLeaks(t)
	es := newSigner("es")
	private := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(es.key))})
	public, down := fileOf(t, publicPEM(es)), serveKeys(t)
	down.set.Store(nil)
	for phrase, config := range map[string]server.Config{
		"holds a private key":    {TokenPublicKeyFile: fileOf(t, append(publicPEM(es), private...))},
		"not in PEM form":        {TokenPublicKeyFile: fileOf(t, key)},
		"it is cut":              {TokenPublicKeyFile: fileOf(t, publicPEM(es, es)[:250])},
		"ES256 needs P-256":      {TokenPublicKeyFile: fileOf(t, publicPEM(signer{key: must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader))}))},
		"at least 2048":          {TokenPublicKeyFile: fileOf(t, publicPEM(signer{key: must(rsa.GenerateKey(rand.Reader, 1024))}))},
		"only one of":            {TokenPublicKeyFile: public, TokenKey: key},
		"both be open":           {TokenPublicKeyFile: public, Open: true},
		"bad address to listen":  {TokenPublicKeyFile: public, Address: "127.0.0.1"},
		"issuer needs":           {TokenIssuer: "studio"},
		"needs a token issuer":   {TokenJWKS: down.URL, TokenAudience: "game"},
		"the status 502":         down.config(),
		"need each other":        {ResultURL: down.URL},
		"the result key has 5":   {ResultURL: down.URL, ResultKey: key[:5]},
		"the result URL: want a": {ResultURL: "results", ResultKey: key},
	} {
		if config.Address == "" {
			config.Address = "127.0.0.1:0"
		}
		s, err := server.Listen(config)
		if err == nil {
			err = errors.Join(errors.New("it started"), s.Close())
		}
		wantPhrase(t, err, phrase)
	}
}
