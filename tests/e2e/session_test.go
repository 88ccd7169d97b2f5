package e2e

import (
	"path/filepath"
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

func TestBotsSaveAndGoOnWithANewServer(t *testing.T) {
	parallel(t)
	dir := t.TempDir()
	save := filepath.Join(dir, "monday.save")
	before := parse(t, run(t, 0, "client", "bot", serve(t), "--local-players", "2", "--ticks", "30", "--save", save, "--json")).Clients[0].Checksum

	url := serve(t, "--allow-saves")
	first := command(t, "client", "bot", url, "--load", save, "--ticks", "60", "--record", dir).start()
	eventually(t, "the first bot to join", func() bool { return strings.Contains(first.stdout.String(), "Joined in slot 0.") })
	after := parse(t, run(t, 0, "client", "bot", url, "--json")).Clients[0].Checksum
	wantAll(t, first.finish(0), after, "No desync in 60 ticks.")
	wantAll(t, run(t, 0, "lockstep", "replay", "info", save), before)
	replays, _ := filepath.Glob(filepath.Join(dir, "*.replay"))
	wantAll(t, run(t, 0, "lockstep", append([]string{"replay", "verify"}, replays...)...), after)
	if before == after {
		t.Errorf("the world stayed at %s", before)
	}
}
