package server_test

import (
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
)

func TestNamesMayBeJoinedAndARefusalShowsTheCharacter(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{})
	sign := func(player string) error {
		_, err := server.NewToken([]byte(strings.Repeat("k", 32)), server.Ticket{Room: "final", Player: player}, time.Now().Add(time.Minute))
		return err
	}
	for _, name := range []string{"علی\u200cرضا", "👩\u200d🚀"} {
		sit(t, s, client.Config{Room: name})
		if err := sign(name); err != nil {
			t.Error(err)
		}
	}
	refused(t, s, client.Config{Room: "a\u202eb"}, client.Protocol, `"\u202e" is not`)
	if err := sign("a\x1b[2J"); err == nil || !strings.Contains(err.Error(), `"\x1b" is not`) {
		t.Errorf("got %v", err)
	}
}
