package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/golang-jwt/jwt/v5"

	"github.com/lockstep/lockstep/net/internal/issuer"
)

// explain turns the JWT library's refusal of a token into its cause. It quotes
// nothing of the token, as the library may. notSigned is the text for a wrong
// algorithm or key.
func explain(token string, err error, notSigned string) error {
	switch {
	case err == nil, err == issuer.ErrUnavailable:
		return err
	case errors.Is(err, jwt.ErrTokenExpired):
		return errors.New("the token has expired")
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return fmt.Errorf(`the token is not valid yet: its claim "nbf" is more than %v ahead of the server's clock`, notBeforeLeeway)
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return errors.New("the token has no expiry")
	case strings.HasPrefix(strings.ToLower(token), "bearer "):
		return errors.New(`the token begins with "Bearer "; give only what follows`)
	// Base64 skips line breaks but the signature covers them, so the key would get the blame.
	case strings.ContainsFunc(token, unicode.IsSpace):
		return errors.New("the token has a line break or a space in it; it must be one unbroken line")
	}
	for _, r := range token {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r) {
			return fmt.Errorf("the token is malformed: no JWT has the character %+q", r)
		}
	}
	if !errors.Is(err, jwt.ErrTokenMalformed) {
		return errors.New(notSigned)
	}
	if name, want := mistypedClaim(token); name != "" {
		return fmt.Errorf("the token's claim %q must be %s", name, want)
	}
	return errors.New("the token is malformed")
}

// notSignedByBackend tells a wrong algorithm from a wrong key. A method's name is
// the library's own, and no text of the token.
func notSignedByBackend(t *jwt.Token) string {
	const want = "the token is not signed with ES256, RS256 or EdDSA"
	switch {
	case t == nil || t.Method == nil:
		return want
	case !slices.Contains(issuer.Algorithms, t.Method.Alg()):
		return fmt.Sprintf("%s: its algorithm is %s", want, t.Method.Alg())
	}
	return fmt.Sprintf("the token is not signed with any %s key that this server knows", t.Method.Alg())
}

// mistypedClaim returns a claim that cannot be decoded, and what it should be.
// The library's error does not always say which it was.
func mistypedClaim(token string) (name, want string) {
	loose := jwt.MapClaims{}
	if _, _, err := jwt.NewParser().ParseUnverified(token, loose); err != nil {
		return "", ""
	}
	for _, kind := range []struct{ names, want string }{
		{"room sub role iss jti lockstep_profile", "a string"},
		{"lockstep_slot lockstep_local_players", "a small whole number"},
		{"exp nbf iat", "a number of Unix seconds"},
		{"aud", "a string or a list of strings"},
	} {
		for name := range strings.FieldsSeq(kind.names) {
			alone, _ := json.Marshal(jwt.MapClaims{name: loose[name]})
			if json.Unmarshal(alone, new(claims)) != nil {
				return name, kind.want
			}
		}
	}
	return "", ""
}
