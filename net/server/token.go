package server

import (
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/lockstep/lockstep/net/internal/secret"
)

// Ticket is what a client is admitted to.
type Ticket struct {
	// Room is the only room that the client may join. [Config.Admit] may leave it
	// empty to allow the one that was asked for.
	Room string
	// Player identifies the person, in up to 128 bytes. One player has at most one
	// slot in a room, and can take it back after a crash. It appears in the log.
	Player string
	// Spectator allows the client only to watch.
	Spectator bool
}

const (
	minKeySize    = 32
	rolePlayer    = "player"
	roleSpectator = "spectator"
)

type claims struct {
	Room string `json:"room"`
	Role string `json:"role"`
	jwt.RegisteredClaims
}

// NewToken returns a join token for a server whose [Config.TokenKey] is key. It
// is a JWT signed with HS256, with the claims room, sub (the player), role
// ("player" or "spectator") and exp, which any JWT library can make as well.
func NewToken(key []byte, t Ticket, expires time.Time) (string, error) {
	if err := checkKey(key); err != nil {
		return "", err
	}
	if err := t.check(); err != nil {
		return "", err
	}
	c := claims{Room: t.Room, Role: rolePlayer}
	if t.Spectator {
		c.Role = roleSpectator
	}
	c.Subject, c.ExpiresAt = t.Player, jwt.NewNumericDate(expires)
	return jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString(key)
}

// ReadKeyFile returns the token key in a text file: its characters as they are,
// without a byte order mark and the white space around them.
func ReadKeyFile(path string) ([]byte, error) {
	key, err := secret.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("token key: %w", err)
	}
	return key, checkKey(key)
}

func checkKey(key []byte) error {
	if len(key) < minKeySize {
		return fmt.Errorf("the token key has %d bytes and needs at least %d; `openssl rand -hex 32` makes one", len(key), minKeySize)
	}
	return nil
}

func (t *Ticket) check() error {
	if err := checkName("room", t.Room); err != nil {
		return err
	}
	return checkName("player", t.Player)
}

// readToken returns a valid token's ticket. Its errors quote nothing of the
// token, as the library's may.
func readToken(key []byte, token string, now time.Time, lifetime time.Duration) (Ticket, error) {
	if token == "" {
		return Ticket{}, errors.New("this server needs a join token")
	}
	var c claims
	_, err := jwt.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return key, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
		jwt.WithExpirationRequired(),
		jwt.WithStrictDecoding(),
		jwt.WithTimeFunc(func() time.Time { return now }))
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return Ticket{}, errors.New("the token has expired")
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return Ticket{}, errors.New("the token is not valid yet")
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return Ticket{}, errors.New("the token has no expiry")
	case errors.Is(err, jwt.ErrTokenMalformed):
		return Ticket{}, errors.New("the token is malformed")
	case err != nil:
		return Ticket{}, errors.New("the token is not signed with HS256 and this server's key")
	case c.ExpiresAt.Sub(now) > lifetime:
		return Ticket{}, fmt.Errorf("the token's expiry is more than %v away", lifetime)
	case c.Role != rolePlayer && c.Role != roleSpectator:
		return Ticket{}, fmt.Errorf("the token's role is neither %q nor %q", rolePlayer, roleSpectator)
	}
	t := Ticket{Room: c.Room, Player: c.Subject, Spectator: c.Role == roleSpectator}
	if err := t.check(); err != nil {
		return Ticket{}, fmt.Errorf("in the token, %w", err)
	}
	return t, nil
}
