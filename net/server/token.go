package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"

	"github.com/lockstep/lockstep/net/internal/issuer"
	"github.com/lockstep/lockstep/net/internal/secret"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	minKeySize    = 32
	rolePlayer    = "player"
	roleSpectator = "spectator"
)

// notBeforeLeeway is how far a matchmaker's clock may be ahead of ours. Libraries
// set nbf to the moment of signing, and the token is here a moment later.
const notBeforeLeeway = 30 * time.Second

type claims struct {
	Room string `json:"room"`
	Role string `json:"role"`
	// These have a prefix because a backend's tokens may use the bare names for
	// something else: in OpenID Connect, profile is the address of a web page.
	Slot         *int   `json:"lockstep_slot,omitempty"`
	LocalPlayers int    `json:"lockstep_local_players,omitempty"`
	Profile      string `json:"lockstep_profile,omitempty"`
	jwt.RegisteredClaims
}

// GetNotBefore applies the leeway. The library's own would stretch the expiry too.
func (c claims) GetNotBefore() (*jwt.NumericDate, error) {
	if c.NotBefore == nil {
		return nil, nil
	}
	return jwt.NewNumericDate(c.NotBefore.Add(-notBeforeLeeway)), nil
}

// NewToken returns a join token for a server whose [Config.TokenKey] is key. It
// is a JWT signed with HS256, with the claims room, sub (the player), role
// ("player" or "spectator"), exp and perhaps aud, lockstep_slot,
// lockstep_local_players and lockstep_profile, which any JWT library can make as
// well. A token may have 8 KiB, which a large profile exceeds if JSON must escape
// much of it; that is an error.
func NewToken(key []byte, t Ticket, expires time.Time) (string, error) {
	if err := checkKey("token", key); err != nil {
		return "", err
	}
	if err := t.check(); err != nil {
		return "", err
	}
	if !utf8.ValidString(t.Profile) {
		return "", errors.New("the profile is not UTF-8, so a token cannot carry it; encode it as text")
	}
	c := claims{Room: t.Room, Role: rolePlayer, LocalPlayers: t.LocalPlayers, Profile: t.Profile}
	if t.FixedSlot {
		c.Slot = &t.Slot
	}
	if t.Spectator {
		c.Role = roleSpectator
	}
	if t.Audience != "" {
		c.Audience = jwt.ClaimStrings{t.Audience}
	}
	c.Subject, c.ExpiresAt = t.Player, jwt.NewNumericDate(expires)
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString(key)
	if len(token) > wire.MaxToken {
		return "", fmt.Errorf("the token would have %d bytes, and a client can send %d; shorten the profile, in which quotes, control characters and <, > and & count several times", len(token), wire.MaxToken)
	}
	return token, err
}

// ReadKeyFile returns the token key or the result key in a text file: its
// characters as they are, without a byte order mark and the white space around
// them. It refuses text with a character that an editor hides, such as a carriage
// return between two lines or a no-break space, since that would silently make it
// another key.
func ReadKeyFile(path string) ([]byte, error) {
	key, err := secret.ReadKey(path)
	if err != nil {
		return nil, fmt.Errorf("token key: %w", err)
	}
	return key, checkKey("token", key)
}

func checkKey(kind string, key []byte) error {
	if len(key) < minKeySize {
		return fmt.Errorf("the %s key has %d bytes and needs at least %d; `openssl rand -hex 32` makes one", kind, len(key), minKeySize)
	}
	return nil
}

// readToken returns a valid token's ticket. Its errors quote nothing of the token.
func (s *Server) readToken(ctx context.Context, token string, now time.Time) (Ticket, error) {
	if token == "" {
		return Ticket{}, errors.New("this server needs a join token")
	}
	var c claims
	parsed, err := s.verify(ctx, token, &c, now)
	if err != nil {
		return Ticket{}, err
	}
	config := &s.config
	_, critical := parsed.Header["crit"]
	switch lifetime := config.Limits.TokenLifetime; {
	case critical: // RFC 7515, 4.1.11: it lists extensions that must be understood
		return Ticket{}, errors.New(`the token's header has "crit", and this server knows no extensions`)
	case config.TokenIssuer != "" && c.Issuer != config.TokenIssuer:
		return Ticket{}, fmt.Errorf(`the token is from another issuer: its claim "iss" is not %q`, config.TokenIssuer)
	case config.TokenAudience != "" && !slices.Contains(c.Audience, config.TokenAudience):
		return Ticket{}, fmt.Errorf(`the token is not meant for this server: its claim "aud" lacks %q`, config.TokenAudience)
	case c.ExpiresAt.Sub(now) > lifetime:
		return Ticket{}, fmt.Errorf("the token's expiry is more than %v away", lifetime)
	case c.Role != rolePlayer && c.Role != roleSpectator:
		return Ticket{}, fmt.Errorf("the token's role is neither %q nor %q", rolePlayer, roleSpectator)
	}
	t := Ticket{Room: c.Room, Player: c.Subject, Spectator: c.Role == roleSpectator, LocalPlayers: c.LocalPlayers, Profile: c.Profile}
	if c.Slot != nil {
		t.Slot, t.FixedSlot = *c.Slot, true
	}
	if err := t.check(); err != nil {
		return Ticket{}, fmt.Errorf("in the token, %w", err)
	}
	return t, nil
}

// verify checks a token's signature and its times. The server's kind of key
// decides the algorithm, or a public key could be passed off as an HMAC's secret.
func (s *Server) verify(ctx context.Context, token string, c *claims, now time.Time) (*jwt.Token, error) {
	parser := func(algorithms ...string) *jwt.Parser {
		return jwt.NewParser(jwt.WithValidMethods(algorithms), jwt.WithExpirationRequired(), jwt.WithStrictDecoding(),
			jwt.WithTimeFunc(func() time.Time { return now }))
	}
	if s.keys != nil {
		parsed, err := s.keys.Parse(ctx, parser(issuer.Algorithms...), token, c)
		return parsed, explain(token, err, notSignedByBackend(parsed))
	}
	parsed, err := parser(jwt.SigningMethodHS256.Alg()).ParseWithClaims(token, c, func(*jwt.Token) (any, error) { return s.config.TokenKey, nil })
	return parsed, explain(token, err, "the token is not signed with HS256 and this server's key")
}
