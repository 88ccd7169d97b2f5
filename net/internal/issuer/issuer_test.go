package issuer

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// pair is a key whose id and seed are one letter.
type pair byte

func (p pair) private() ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{byte(p)}, ed25519.SeedSize))
}

func (p pair) jwk(more string) string {
	x := base64.RawURLEncoding.EncodeToString(p.private()[ed25519.SeedSize:])
	return fmt.Sprintf(`{"kid":"%c","kty":"OKP","crv":"Ed25519","x":%q%s}`, p, x, more)
}

func (p pair) token() string {
	t := jwt.New(jwt.SigningMethodEdDSA)
	t.Header["kid"] = string(rune(p))
	token, _ := t.SignedString(p.private())
	return token
}

const a, b pair = 'a', 'b'

func set(keys ...string) string { return `{"keys":[` + strings.Join(keys, ",") + `]}` }

var parser = jwt.NewParser(jwt.WithValidMethods(Algorithms))

// backend stands in for the address of a JWKS. With an empty set it hangs.
type backend struct {
	*Keys
	set   atomic.Pointer[string]
	loads atomic.Int64
}

func open(t *testing.T, first string) *backend {
	source, err := JWKS("http://127.0.0.1")
	if err != nil {
		t.Fatal(err)
	}
	k := new(backend)
	k.set.Store(&first)
	source.load = func(ctx context.Context) (jwt.Keyfunc, error) {
		k.loads.Add(1)
		if set := *k.set.Load(); set != "" {
			return readSet(ctx, []byte(set))
		}
		<-ctx.Done()
		return nil, ctx.Err()
	}
	if k.Keys, err = Open(source, slog.New(slog.DiscardHandler), func() {}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(k.Close)
	return k
}

func (k *backend) check(token string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_, err := k.Parse(ctx, parser, token, jwt.MapClaims{})
	return err
}

func TestStrangersCannotHammerTheBackend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := open(t, set(a.jwk("")))
		hmac, _ := jwt.New(jwt.SigningMethodHS256).SignedString([]byte("x"))
		if k.check(hmac) == nil || k.check("junk") == nil || k.loads.Load() != 1 {
			t.Errorf("tokens that no key can help caused %d loads", k.loads.Load()-1)
		}
		for range 600 {
			time.Sleep(100 * time.Millisecond)
			if k.check(b.token()) == nil {
				t.Fatal("an unknown key passed")
			}
		}
		if n := k.loads.Load() - 1; n > burst+6 {
			t.Errorf("%d loads in a minute", n)
		}
		k.set.Store(new(set(a.jwk(""), b.jwk(""))))
		time.Sleep(10 * time.Second)
		if err := k.check(b.token()); err != nil {
			t.Errorf("the new key: %v", err)
		}
	})
}

func TestWithdrawnKeyEndsUnasked(t *testing.T) {
	for _, later := range []string{set(b.jwk("")), set(), set(a.jwk(`,"d":"AA"`))} {
		synctest.Test(t, func(t *testing.T) {
			k := open(t, set(a.jwk("")))
			k.set.Store(&later)
			time.Sleep(5*time.Minute + time.Second)
			if k.check(a.token()) == nil {
				t.Errorf("the key outlived %s", later)
			}
		})
	}
}

func TestHangingBackendHoldsUpNeitherKnownKeysNorClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := open(t, set(a.jwk("")))
		k.set.Store(new(""))
		if err := k.check(b.token()); err != ErrUnavailable {
			t.Errorf("an unknown key: %v", err)
		}
		start := time.Now()
		if err := k.check(a.token()); err != nil || time.Since(start) != 0 {
			t.Errorf("a known key: %v after %v", err, time.Since(start))
		}
	})
}

func TestOnlySigningKeysOfASetCount(t *testing.T) {
	const none = "has no public key"
	for body, phrase := range map[string]string{
		set(`7`, `{"kty":"EC"}`, `{"kty":"new"}`, a.jwk(`,"use":"sig","alg":"EdDSA","x5c":["?"]`)): "",

		set(a.jwk(`,"use":"enc"`)):           none,
		set(a.jwk(`,"key_ops":["wrapKey"]`)): none,
		set(a.jwk(`,"alg":"ES256"`)):         none,
		set(`{"kty":"oct","k":"AAAA"}`):      none,
		set(a.jwk(`,"d":"AA"`), b.jwk("")):   "private key",
		`{"jwks_uri":"/keys"}`:               `"jwks_uri"`,
		`<html>`:                             "not a JSON object",
	} {
		find, err := readSet(t.Context(), []byte(body))
		if phrase == "" && err == nil {
			_, err = parser.Parse(a.token(), find)
		}
		if (err == nil) != (phrase == "") || err != nil && !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: got %v, want %q", body, err, phrase)
		}
	}
}
