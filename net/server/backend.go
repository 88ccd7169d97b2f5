package server

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/lockstep/lockstep/net/internal/issuer"
	"github.com/lockstep/lockstep/net/internal/webhook"
)

// takesTokens reports whether clients must show a JWT.
func (c *Config) takesTokens() bool {
	return c.TokenKey != nil || c.TokenPublicKeyFile != "" || c.TokenJWKS != ""
}

// checkAdmission refuses settings that leave in doubt who may join.
func (c *Config) checkAdmission() error {
	switch file, jwks := c.TokenPublicKeyFile != "", c.TokenJWKS != ""; {
	case c.TokenKey != nil && c.Admit != nil:
		return errors.New("set either TokenKey or Admit, not both")
	case file && jwks, (file || jwks) && (c.TokenKey != nil || c.Admit != nil):
		return errors.New("give only one of a token key, a public key file, a JWKS address and Admit")
	case c.Open && (c.takesTokens() || c.Admit != nil):
		return errors.New("a server cannot both be open to anyone and check tokens")
	case c.TokenAudience != "" && !c.takesTokens():
		return errors.New("a token audience needs a token key, a public key file or a JWKS address")
	case c.TokenIssuer != "" && !c.takesTokens():
		return errors.New("a token issuer needs a token key, a public key file or a JWKS address")
	case jwks && (c.TokenIssuer == "" || c.TokenAudience == ""):
		return errors.New("a JWKS address needs a token issuer and a token audience, since its keys may sign tokens for others too")
	case c.TokenKey != nil:
		return checkKey("token", c.TokenKey)
	}
	return nil
}

// openBackend prepares the posting of results, and gets the keys of tokens.
func (s *Server) openBackend() (err error) {
	c := &s.config
	if c.ResultURL != "" || c.ResultKey != nil {
		if s.results, err = s.newSender(); err != nil {
			return err
		}
	}
	switch {
	case c.TokenPublicKeyFile != "":
		if s.keys, err = issuer.Open(issuer.File(c.TokenPublicKeyFile), s.log.Logger, s.metrics.keyErrors.Inc); err != nil {
			return fmt.Errorf("the tokens' public key: %w", err)
		}
	case c.TokenJWKS != "":
		source, err := issuer.JWKS(c.TokenJWKS)
		if err == nil {
			s.keys, err = issuer.Open(source, s.log.Logger, s.metrics.keyErrors.Inc)
		}
		if err != nil {
			return fmt.Errorf("the JWKS address: %w", err)
		}
	case bytes.Contains(c.TokenKey, []byte("PUBLIC KEY-----")):
		s.log.Warn("the token key is a public key, so all who have it can mint tokens; give it as --token-public-key (Config.TokenPublicKeyFile)")
	}
	return nil
}

func (s *Server) newSender() (*webhook.Sender, error) {
	c := &s.config
	if c.ResultURL == "" || c.ResultKey == nil {
		return nil, errors.New("a result URL and a result key need each other")
	}
	if err := checkKey("result", c.ResultKey); err != nil {
		return nil, err
	}
	sender, err := webhook.New(c.ResultURL, c.ResultKey, func(o webhook.Outcome) { s.metrics.posts.WithLabelValues(string(o)).Inc() })
	if err != nil {
		return nil, fmt.Errorf("the result URL: %w", err)
	}
	return sender, nil
}
