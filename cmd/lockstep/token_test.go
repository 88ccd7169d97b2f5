package main

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/internal/tool/load"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/sim"
)

type nothing struct{ N int8 }

var emptyGame = sim.Game[nothing, nothing]{Name: "nothing", Version: "1", TickRate: 1, Step: func(*nothing, *sim.Tick[nothing]) {}}

func TestTokenAndLoadAgainstAServerWithAKey(t *testing.T) {
	key, keyFile := strings.Repeat("0f", 32), filepath.Join(t.TempDir(), "token.key")
	if err := os.WriteFile(keyFile, []byte(key+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := server.Listen(server.Config{Address: "127.0.0.1:0", TokenKey: []byte(key)})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	expect := func(status int, phrase string, args ...string) string {
		t.Helper()
		var stdout, stderr strings.Builder
		if got := cli.Run(t.Context(), rootCommand(), args, &stdout, &stderr); got != status || !strings.Contains(stderr.String(), phrase) {
			t.Errorf("%v: status %d, stderr %q", args, got, &stderr)
		}
		return stdout.String()
	}

	token := expect(0, "", "token", "--key", keyFile, "--room", "final", "--player", "p1")
	c, err := client.Dial(t.Context(), s.URL(), emptyGame, client.Config{Room: "final", Token: token})
	if err != nil {
		t.Fatal(err)
	}
	c.Close()
	seated := expect(0, "", "token", "--key", keyFile, "--player", "p1", "--slot", "0", "--local-players", "2", "--profile", "red")
	claims, _ := base64.RawURLEncoding.DecodeString(strings.Split(seated, ".")[1])
	if !strings.Contains(string(claims), `"lockstep_slot":0,"lockstep_local_players":2,"lockstep_profile":"red"`) {
		t.Errorf("the claims are %s", claims)
	}
	expect(2, "the slot is -1", "token", "--key", keyFile, "--player", "p1", "--slot", "-1")
	expect(2, "--local-players", "token", "--key", keyFile, "--player", "p1", "--local-players", "0")
	expect(2, "required", "token", "--key", keyFile)
	expect(2, "--role", "token", "--key", keyFile, "--player", "p1", "--role", "admin")
	expect(2, "--lifetime", "token", "--key", keyFile, "--player", "p1", "--lifetime", "0s")

	var r load.Report
	out := expect(0, "", "load", s.URL(), "--token-key", keyFile, "--rooms", "2", "--players", "1", "--duration", "200ms", "--json")
	if err := json.Unmarshal([]byte(out), &r); err != nil || r.Finished != 2 || r.Ticks < 12 {
		t.Errorf("got %s, %v", out, err)
	}
	expect(2, "needs a join token", "load", s.URL(), "--rooms", "1")
	expect(2, "at most 20000", "load", s.URL(), "--rooms", "1000000")
}

func TestTokenAndLoadAgainstAServerWithAnAudience(t *testing.T) {
	key, keyFile := strings.Repeat("0f", 32), filepath.Join(t.TempDir(), "token.key")
	if err := os.WriteFile(keyFile, []byte(key), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := server.Listen(server.Config{Address: "127.0.0.1:0", TokenKey: []byte(key), TokenAudience: "eu"})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	run := func(args ...string) string {
		var stdout, stderr strings.Builder
		if cli.Run(t.Context(), rootCommand(), args, &stdout, &stderr) != 0 {
			t.Fatalf("%v: %s", args, &stderr)
		}
		return stdout.String()
	}
	run("load", s.URL(), "--token-key", keyFile, "--token-audience", "eu", "--rooms", "1", "--players", "1", "--duration", "50ms")
	c, err := client.Dial(t.Context(), s.URL(), emptyGame, client.Config{Token: run("token", "--key", keyFile, "--player", "p1", "--audience", "eu")})
	if err != nil {
		t.Fatal(err)
	}
	c.Close()
}
