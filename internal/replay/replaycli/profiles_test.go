package replaycli

import (
	"os"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/sim"
)

// withData returns the runner of a game whose data has this hash. Its loader
// panics for 0.
func withData(t *testing.T, hash uint64) *match.Runner {
	g := rt.Game
	g.Load = sim.NewLoader(func([]byte) (bool, uint64, error) {
		if hash == 0 {
			panic("no maps\x1b")
		}
		return true, hash, nil
	}).Load
	return rt.Bind(t, g)
}

func TestProfilesAndData(t *testing.T) {
	inFolder(t)
	starters := []match.Profile{{ID: "ada", Vouched: "gold", Claimed: "\x1b[2J\n\xff\u202e"}}
	late := []match.Profile{2: {Claimed: strings.Repeat("x", 4000)}}
	joins := func(r *replayfile.Record) {
		if r.Tick.Number == 70 {
			r.Tick.Profiles = late
		}
	}
	report := rt.Report(t, 13, rt.Nudge)
	report.Setup.Profiles, report.Setup.DataHash, report.Ticks[2].Profiles = starters, 0xa, late
	for name, data := range map[string][]byte{
		"p.replay": rt.Recording{Last: 130, Edit: joins, Header: func(h *replayfile.Header) {
			h.Setup.Profiles, h.Setup.DataHash = starters, 0xa
		}}.Of(t, rt.Game),
		"joins.replay": rt.Recording{Last: 130, Edit: joins}.Of(t, rt.Game),
		"p.desync":     rt.ReportFile(t, report),
	} {
		rt.Check(t, os.WriteFile(name, data, 0o666))
	}
	ada := `slot 0: id "ada", vouched "gold", claimed "\x1b[2J\n\xff\u202e"`
	script{
		{"info p.replay", 0, []string{"hash 000000000000000a", ada, `slot 2 from tick 70: claimed "xxx`, "of 4000 bytes"}},
		{"info p.desync", 0, []string{"hash 000000000000000a", ada, "slot 2 from tick 13"}},
		{"info --json p.replay", 0, []string{`"match_data_hash":"000000000000000a","profiles":[{"slot":0,"tick":0,"id":"ada"`, `"tick":70`}},
		{"dump p.replay --tick 60", 0, []string{"# " + ada + "\nEntities"}},
		{"dump p.replay --tick 75", 0, []string{"# " + ada, "# slot 2 from tick 70"}},
		{"dump p.desync --tick 10", 0, []string{"# " + ada + "\nEntities"}},
		{"dump --json p.desync", 0, []string{`{"Entities"`}},
		{"verify p.replay --keyframes copy.replay", 0, []string{"ok"}},
		{"info copy.replay", 0, []string{"hash 000000000000000a", ada, "from tick 70"}},
		{"diff a.replay p.replay", 1, []string{"Profiles[0].ID"}},
		{"diff a.replay joins.replay", 1, []string{"70", "Profiles[2].Claimed"}},
		{"explain p.desync", 0, []string{"agrees with side A"}},
	}.run(t, withData(t, 0xa))

	for want, game := range map[string]*match.Runner{
		"hash 000000000000000b here, and 000000000000000a in the match": withData(t, 0xb),
		"this build of the game loads none":                             rt.Bind(t, rt.Game),
		"no maps":                                                       withData(t, 0),
	} {
		script{
			{"verify p.replay", 2, []string{want}},
			{"dump p.replay --tick 75", 2, []string{want}},
			{"explain p.desync", 0, []string{want}},
		}.run(t, game)
	}
}

func TestEndlessJoinsAreCounted(t *testing.T) {
	var l profileList
	for tick := range int64(maxListed + 3) {
		l.add(tick, []match.Profile{{ID: "a"}})
	}
	if lines := l.lines(); len(lines) != maxListed+1 || lines[maxListed] != "and 3 more" {
		t.Errorf("%d lines, which end with %q", len(lines), lines[len(lines)-1])
	}
}
