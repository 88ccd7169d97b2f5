//go:build release

package release

import (
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/client"
)

func TestSessionReleasedClientPlaysBesideACouch(t *testing.T) {
	parallel(t)
	args := []string{"bot", today.start(t, "server", "--listen", "127.0.0.1:0"), "--players", "3", "--ticks", "120", "--json"}
	var old, couch struct {
		Ticks, Desyncs int
		Clients        []struct {
			Slot     int
			Checksum string
		}
	}
	play := func(b build, result any, more ...string) {
		out, err := output("", b.program("client"), append(more, args...)...)
		if err == nil {
			err = json.Unmarshal([]byte(out), result)
		}
		if err != nil {
			t.Errorf("%s client: %v", b.name, err)
		}
	}
	var wg sync.WaitGroup
	wg.Go(func() { play(released, &old) })
	play(today, &couch, "--local-players=2")
	wg.Wait()

	slots, checksums := map[int]bool{}, map[string]bool{}
	for _, c := range append(old.Clients, couch.Clients...) {
		slots[c.Slot], checksums[c.Checksum] = true, true
	}
	if old.Ticks != 120 || couch.Ticks != 120 || old.Desyncs+couch.Desyncs != 0 || len(slots) != 3 || len(checksums) != 1 || checksums[""] {
		t.Errorf("the released client has %+v, and the couch %+v", old, couch)
	}
}

func TestSessionLobbyRefusesTheReleasedClientByName(t *testing.T) {
	parallel(t)
	url := today.start(t, "server", "--listen", "127.0.0.1:0", "--lobby")
	_, err := output("", released.program("client"), "bot", url, "--players", "1", "--ticks", "10")
	if err == nil || !strings.Contains(err.Error(), "the client is too old for this room, which needs: lobby") {
		t.Errorf("got %v", err)
	}
}

func TestSessionReleasedServerIsTooOldForAProfile(t *testing.T) {
	parallel(t)
	url := released.start(t, "server", "--listen", "127.0.0.1:0")
	c, err := client.Dial(t.Context(), url, arena.Game, client.Config{Profiles: []string{"Ann"}})
	if err == nil {
		c.Close()
	}
	e, ok := errors.AsType[*client.Error](err)
	if !ok || e.Code != client.BadVersion || !strings.Contains(e.Reason, "the server version 1") || !strings.Contains(e.Reason, "this client needs: profiles") {
		t.Errorf("got %v", err)
	}
}
