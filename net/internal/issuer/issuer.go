// Package issuer holds the public keys of the backend that signs join tokens,
// and keeps them fresh. What a token's claims mean is left to the server.
package issuer

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"
)

// Algorithms are those that a token may be signed with.
var Algorithms = []string{"ES256", "RS256", "EdDSA"}

// algorithmOf returns the one algorithm that a key is good for.
func algorithmOf(key crypto.PublicKey) (string, error) {
	switch key := key.(type) {
	case ed25519.PublicKey:
		return "EdDSA", nil
	case *ecdsa.PublicKey:
		if key.Curve != elliptic.P256() {
			return "", fmt.Errorf("its curve is %s, and ES256 needs P-256", key.Params().Name)
		}
		return "ES256", nil
	case *rsa.PublicKey:
		if bits := key.N.BitLen(); bits < 2048 {
			return "", fmt.Errorf("it has %d bits, and RS256 needs at least 2048", bits)
		}
		return "RS256", nil
	}
	return "", errors.New("it is not a P-256, RSA or Ed25519 key")
}

// ErrUnavailable is for a token that none of the known keys has signed, while
// newer ones cannot be had. The cause is in the log, and is not for strangers.
var ErrUnavailable = errors.New("the token is signed with no key that this server knows, and it cannot get the backend's current keys; try again later")

// Source is where keys come from.
type Source struct {
	// load returns the keys of the moment. Nil keeps the old ones in use. Keys that
	// come with an error replace them all the same, since some may be withdrawn.
	load func(context.Context) (jwt.Keyfunc, error)
	// period is the time between two loads, and so how long a withdrawn key lasts.
	period time.Duration
	// spacing is the mean time between the further loads that tokens can cause.
	spacing time.Duration
}

// burst is how many loads tokens can cause in a row.
const burst = 3

// Keys is the current keys of a source. It is safe for concurrent use.
type Keys struct {
	source    Source
	log       *slog.Logger
	onFailure func()
	demand    *rate.Limiter
	wanted    chan struct{}
	stop      context.CancelFunc
	stopped   chan struct{}

	mu      sync.Mutex
	current *edition
	loading bool // a load runs, or has been asked for
}

// edition is the outcome of one load.
type edition struct {
	find     jwt.Keyfunc
	err      error
	replaced chan struct{}
}

// Open loads the keys, and goes on doing so until [Keys.Close]. Only the first
// load must succeed; a later failure is logged and calls onFailure.
func Open(source Source, log *slog.Logger, onFailure func()) (*Keys, error) {
	ctx, stop := context.WithCancel(context.Background())
	find, err := source.load(ctx)
	if err != nil {
		stop()
		return nil, err
	}
	k := &Keys{
		source: source, log: log, onFailure: onFailure,
		demand: rate.NewLimiter(rate.Every(source.spacing), burst), wanted: make(chan struct{}, 1),
		stop: stop, stopped: make(chan struct{}),
		current: &edition{find: find, replaced: make(chan struct{})},
	}
	go k.run(ctx)
	return k, nil
}

// Close ends the loading. It does nothing to nil.
func (k *Keys) Close() {
	if k != nil {
		k.stop()
		<-k.stopped
	}
}

func (k *Keys) run(ctx context.Context) {
	defer close(k.stopped)
	for {
		select {
		case <-ctx.Done():
			return
		case <-k.wanted:
		case <-time.After(k.source.period):
		}
		k.mu.Lock()
		k.loading = true
		k.mu.Unlock()
		find, err := k.source.load(ctx)
		if ctx.Err() == nil {
			k.replace(find, err)
		}
	}
}

func (k *Keys) replace(find jwt.Keyfunc, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	old := k.current
	switch {
	case err != nil:
		k.onFailure()
		if old.err == nil || old.err.Error() != err.Error() {
			k.log.Warn("the token keys cannot be renewed", "error", err, "old_keys_kept", find == nil)
		}
	case old.err != nil:
		k.log.Info("the token keys are renewed again")
	}
	if find == nil {
		find = old.find
	}
	k.current, k.loading = &edition{find: find, err: err, replaced: make(chan struct{})}, false
	close(old.replaced)
}

func (k *Keys) latest() *edition {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.current
}

// Parse is parser.ParseWithClaims with these keys. A token that none of them has
// signed may have a new key, so it waits for a load; no other token ever waits.
func (k *Keys) Parse(ctx context.Context, parser *jwt.Parser, token string, claims jwt.Claims) (*jwt.Token, error) {
	try := func(e *edition) (parsed *jwt.Token, stranger bool, err error) {
		asked := false // stays so for a token with a wrong algorithm, which no key can help
		parsed, err = parser.ParseWithClaims(token, claims, func(t *jwt.Token) (any, error) {
			asked = true
			return e.find(t)
		})
		return parsed, asked && (errors.Is(err, jwt.ErrTokenUnverifiable) || errors.Is(err, jwt.ErrTokenSignatureInvalid)), err
	}
	e := k.latest()
	parsed, stranger, err := try(e)
	if stranger && k.renew(e) {
		select {
		case <-e.replaced:
		case <-ctx.Done():
			return nil, ErrUnavailable
		}
		e = k.latest()
		parsed, stranger, err = try(e)
	}
	if stranger && e.err != nil {
		return nil, ErrUnavailable
	}
	return parsed, err
}

// renew reports whether e has been replaced or soon will be. All who ask during
// a load share it, so a room's players with a new key cost the backend one call.
func (k *Keys) renew(e *edition) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.current != e || k.loading {
		return true
	}
	if !k.demand.Allow() {
		return false
	}
	k.loading = true
	select {
	case k.wanted <- struct{}{}:
	default:
	}
	return true
}
