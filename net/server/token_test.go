package server_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
)

var key = []byte("a key for tests, and for nothing else")

// mint makes a token without a JWT library, as the manual describes it.
func mint(algorithm string, h func() hash.Hash, key []byte, claims string) string {
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"`+algorithm+`","typ":"JWT"}`)) + "." + encode([]byte(claims))
	if h == nil {
		return signed + "."
	}
	mac := hmac.New(h, key)
	mac.Write([]byte(signed))
	return signed + "." + encode(mac.Sum(nil))
}

func claims(room, player, role string, lifetime time.Duration) string {
	return fmt.Sprintf(`{"room":%q,"sub":%q,"role":%q,"exp":%d}`, room, player, role, time.Now().Add(lifetime).Unix())
}

// plus adds a claim, which overrides one of the same name.
func plus(claims, name, value string) string {
	return fmt.Sprintf("%s,%q:%s}", strings.TrimSuffix(claims, "}"), name, value)
}

func in(d time.Duration) string { return fmt.Sprint(time.Now().Add(d).Unix()) }

func signed(claims string) string { return mint("HS256", sha256.New, key, claims) }

func TestTokens(t *testing.T) {
	t.Parallel()
	log := new(nettest.Log)
	s := nettest.Listen(t, server.Config{
		TokenKey: key, Record: t.TempDir(),
		Logger: slog.New(slog.NewJSONHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	valid := claims("final", "p1", "player", time.Hour)
	parts := strings.Split(signed(valid), ".")
	altered := strings.Split(signed(claims("final", "p2", "player", time.Hour)), ".")[1]
	secrets := []string{string(key), parts[1], parts[2]}
	for name, c := range map[string]struct{ token, phrase string }{
		"missing":          {"", "needs a join token"},
		"garbage":          {"this.is-not.a-token", "malformed"},
		"expired":          {signed(claims("final", "p1", "player", -time.Second)), "expired"},
		"altered":          {parts[0] + "." + altered + "." + parts[2], "not signed"},
		"unsigned":         {mint("none", nil, nil, valid), "not signed"},
		"no signature":     {mint("HS256", nil, nil, valid), "not signed"},
		"other algorithm":  {mint("HS512", sha512.New, key, valid), "not signed"},
		"other key":        {mint("HS256", sha256.New, key[1:], valid), "not signed"},
		"other room":       {signed(claims("semifinal", "p1", "player", time.Hour)), "another room"},
		"no room":          {signed(claims("", "p1", "player", time.Hour)), "name of the room"},
		"no player":        {signed(claims("final", "", "player", time.Hour)), "name of the player"},
		"no role":          {signed(claims("final", "p1", "", time.Hour)), "role"},
		"no expiry":        {signed(`{"room":"final","sub":"p1","role":"player"}`), "no expiry"},
		"long-lived":       {signed(claims("final", "p1", "player", 48*time.Hour)), "more than 24h"},
		"spectator's":      {signed(claims("final", "p1", "spectator", time.Hour)), "only allows watching"},
		"critical":         {mint(`HS256","crit":["scope"],"scope":"x`, sha256.New, key, valid), `"crit"`},
		"early":            {signed(plus(valid, "nbf", in(time.Hour))), `"nbf" is more than 30s ahead`},
		"numeric player":   {signed(plus(valid, "sub", "7")), `"sub" must be a string`},
		"expiry as a date": {signed(plus(valid, "exp", `"2030-01-01"`)), `"exp" must be a number`},
		"numeric audience": {signed(plus(valid, "aud", "[1]")), `"aud" must be`},
		"wrapped":          {parts[0] + "." + parts[1][:40] + "\n" + parts[1][40:] + "." + parts[2], "line break"},
		"from a header":    {"Bearer " + signed(valid), `begins with "Bearer "`},
		"from JSON":        {`"` + signed(valid) + `"`, `the character '"'`},
		"padded":           {signed(valid) + "=", "the character '='"},
	} {
		t.Run(name, func(t *testing.T) {
			refused(t, s, client.Config{Room: "final", Token: c.token}, client.Denied, c.phrase)
		})
		if c.token != "" {
			secrets = append(secrets, c.token)
		}
	}
	if s.Stats().RoomsUsed != 0 {
		t.Error("a refused client made a room")
	}

	// The token names the room.
	p := nettest.Join(t, s.URL(), game, client.Config{Token: signed(valid) + "\r\n", Players: 1, Slots: 2})
	p.Advance(10)
	refused(t, s, client.Config{Token: signed(valid)}, client.Denied, "already")
	watch, err := server.NewToken(key, server.Ticket{Room: "final", Player: "fan", Spectator: true}, time.Now().Add(time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	if slot := sit(t, s, client.Config{Token: watch, Spectate: true}).Slot(); slot != -1 {
		t.Errorf("the spectator has slot %d", slot)
	}
	s.Close()
	r := s.Result()
	replay, err := os.ReadFile(r.Replay)
	if err != nil || r.Room != "final" || !strings.Contains(log.String(), `"player":"p1"`) {
		t.Fatalf("got %+v, %v and the log\n%s", r, err, log)
	}
	for _, secret := range append(secrets, watch) {
		if strings.Contains(log.String(), secret) || strings.Contains(string(replay), secret) {
			t.Errorf("%q is in the log or the replay", secret)
		}
	}
}

func TestTokenFromAClockThatIsAhead(t *testing.T) {
	t.Parallel()
	token := signed(plus(claims("final", "p1", "player", time.Hour), "nbf", in(25*time.Second)))
	sit(t, nettest.Listen(t, server.Config{TokenKey: key}), client.Config{Token: token})
}

func TestAudienceCountsOnlyWhenItIsRequired(t *testing.T) {
	t.Parallel()
	valid := claims("final", "p1", "player", time.Hour)
	foreign := client.Config{Token: signed(plus(valid, "aud", `"shop"`))}
	sit(t, nettest.Listen(t, server.Config{TokenKey: key}), foreign)

	s := nettest.Listen(t, server.Config{TokenKey: key, TokenAudience: "eu"})
	refused(t, s, foreign, client.Denied, `"aud" lacks "eu"`)
	refused(t, s, client.Config{Token: signed(valid)}, client.Denied, `"aud" lacks "eu"`)
	sit(t, s, client.Config{Token: signed(plus(valid, "aud", `["shop","eu"]`))})
}

func TestKeyAndTokenFilesFromWindows(t *testing.T) {
	t.Parallel()
	write := func(text string) string {
		path := filepath.Join(t.TempDir(), "secret")
		if err := os.WriteFile(path, []byte("\ufeff"+text+"\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	read, err1 := server.ReadKeyFile(write(string(key)))
	token, err2 := client.ReadTokenFile(write(signed(claims("final", "p1", "player", time.Hour))))
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	sit(t, nettest.Listen(t, server.Config{TokenKey: read}), client.Config{Token: token})
	if _, err := server.ReadKeyFile(write("hunter2")); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a short key gives %v", err)
	}
	if _, err := server.ReadKeyFile(write(string(key) + "\r\n" + string(key))); err == nil || !strings.Contains(err.Error(), "carriage return") {
		t.Errorf("a key of two lines gives %v", err)
	}
}

func TestOwnCheck(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{Admit: func(_ context.Context, r server.Request) (server.Ticket, error) {
		switch {
		case r.Token == "bug":
			panic("a fault of the check")
		case r.Token != "friend" || r.Game != game.Name || r.From == nil:
			return server.Ticket{}, errors.New("friends\nonly")
		}
		return server.Ticket{Player: "friend"}, nil
	}})
	refused(t, s, client.Config{Token: "bug"}, client.Denied, "check failed")
	refused(t, s, client.Config{Token: "foe"}, client.Denied, `friends\nonly`)
	sit(t, s, client.Config{Room: "any", Token: "friend"})
}
