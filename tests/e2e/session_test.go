package e2e

import (
	"slices"
	"strings"
	"testing"
)

func TestCouchBotsPlayTwoMatchesOnOneConnection(t *testing.T) {
	parallel(t)
	args := []string{"bot", serve(t, "--lobby", "--rematch"), "--players", "3", "--ticks", "60", "--matches", "2", "--json"}
	refused := command(t, "client", "bot", serve(t), "--local-players", "3", "--ticks", "10", "--matches", "2").start()
	remote := command(t, "client", args...).start()
	couch := slices.Collect(strings.Lines(run(t, 0, "client", append(args, "--local-players", "2", "--record", t.TempDir())...)))
	alone := slices.Collect(strings.Lines(remote.finish(0)))
	if len(couch) != 2 || len(alone) != 2 {
		t.Fatalf("want a line for each match, got %q and %q", couch, alone)
	}
	var checksums [2]string
	for i := range checksums {
		s := parse(t, alone[i], couch[i])
		checksums[i] = s.agreed(t, 3, 60, 0)
		wantAll(t, run(t, 0, "lockstep", "replay", "verify", s.Replay), checksums[i])
	}
	if checksums[0] == checksums[1] {
		t.Errorf("both matches ended on %s", checksums[0])
	}

	wantAll(t, refused.finish(2), "Joined in slot 0 and slot 1 and slot 2.", "No desync in 10 ticks.")
	wantAll(t, refused.stderr.String(), "after match 1 of 2: the room allows no rematch")
}
