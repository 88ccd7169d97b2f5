package issuer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"

	"github.com/lockstep/lockstep/net/internal/endpoint"
)

const (
	// fetchTimeout leaves a client time to hear the cause before its own patience ends.
	fetchTimeout = 3 * time.Second
	maxSetSize   = 1 << 20
)

// JWKS is the key set (RFC 7517) at an address.
//
// Package keyfunc picks a token's key, but does not fetch here. Its client reads
// an answer of any size, takes private keys, drops the whole set for one bad key,
// and cannot let several tokens with a new key share one fetch.
func JWKS(address string) (Source, error) {
	e, err := endpoint.New(address, fetchTimeout)
	if err != nil {
		return Source{}, err
	}
	return Source{period: 5 * time.Minute, spacing: 10 * time.Second, load: func(ctx context.Context) (jwt.Keyfunc, error) {
		body, err := e.Get(ctx, maxSetSize)
		if err != nil {
			return nil, err
		}
		return readSet(ctx, body)
	}}, nil
}

// readSet skips keys that are not for us, as RFC 7517 asks. A set that is left
// empty still counts, or a backend could not withdraw its last key.
func readSet(ctx context.Context, body []byte) (jwt.Keyfunc, error) {
	var set struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if json.Unmarshal(body, &set) != nil || set.Keys == nil {
		return nil, errors.New(`the answer is not a JSON object with a list "keys"; an OpenID configuration gives the right address as "jwks_uri"`)
	}
	var keys []jwkset.JWK
	var complaint error
	for _, raw := range set.Keys {
		var m jwkset.JWKMarshal
		if json.Unmarshal(raw, &m) != nil {
			continue
		}
		if m.D != "" {
			complaint = errors.New("the set gives away a private key, so anyone can mint tokens with it; replace that key")
		} else if key, ok := signingKey(m); ok {
			keys = append(keys, key)
		}
	}
	if complaint == nil && len(keys) == 0 {
		complaint = errors.New("the set has no public key for ES256, RS256 (of at least 2048 bits) or EdDSA")
	}
	storage := jwkset.NewMemoryStorage()
	if err := storage.KeyReplaceAll(ctx, keys); err != nil {
		return nil, err
	}
	picker, err := keyfunc.New(keyfunc.Options{Storage: storage})
	if err != nil {
		return nil, err
	}
	return picker.Keyfunc, complaint
}

func signingKey(m jwkset.JWKMarshal) (key jwkset.JWK, ok bool) {
	if cmp.Or(m.USE, jwkset.UseSig) != jwkset.UseSig || len(m.KEYOPS) > 0 && !slices.Contains(m.KEYOPS, jwkset.KeyOpsVerify) {
		return key, false
	}
	// The address vouches for the key, so a certificate that comes with it has no say.
	bare := jwkset.JWKMarshal{KTY: m.KTY, KID: m.KID, ALG: m.ALG, CRV: m.CRV, X: m.X, Y: m.Y, N: m.N, E: m.E}
	key, err := jwkset.NewJWKFromMarshal(bare, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{})
	if err != nil {
		return key, false
	}
	algorithm, err := algorithmOf(key.Key())
	return key, err == nil && (m.ALG == "" || m.ALG.String() == algorithm)
}
