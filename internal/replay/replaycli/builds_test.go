package replaycli

import (
	"os"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
)

func TestBuildsAreToldApart(t *testing.T) {
	inFolder(t)
	self := match.LocalPlatform()
	rebuilt, ported := self, self
	rebuilt.Build = strings.Replace(self.Build, "@", "@0", 1)
	ported.Arch, ported.Build = "mips\x1b", rebuilt.Build
	if rebuilt == self {
		t.Skip("this program has no executable to hash")
	}
	by := func(builds ...match.Platform) rt.Recording {
		return rt.Recording{Last: 10, Header: func(h *replayfile.Header) { h.Builds = builds }}
	}
	nudged := rt.Sabotaged(7, rt.Nudge)
	for name, data := range map[string][]byte{
		"self.replay":    by(self).Of(t, rt.Game),
		"rebuilt.replay": by(rebuilt).Of(t, rt.Game),
		"mixed.replay":   by(self, rebuilt).Of(t, rt.Game),
		"cross.replay":   by(self, ported).Of(t, rt.Game),
		"patched.replay": by(rebuilt).Of(t, nudged),
		"ported.replay":  by(ported).Of(t, nudged),
	} {
		rt.Check(t, os.WriteFile(name, data, 0o666))
	}
	game := rt.Bind(t, rt.Game)
	script{
		{"info mixed.replay", 0, []string{self.Build, rebuilt.Build, "played with different builds"}},
		{"info --json mixed.replay", 0, []string{`"builds":[{"os":`, `"mixed_builds":true`}},
		{"info a.desync", 0, []string{"linux/amd64", "linux/arm64", "Sides A and B have builds of the same source."}},
		{"verify rebuilt.replay", 0, []string{"ok: ", "another build recorded it"}},
		{"verify --json mixed.replay", 0, []string{`"builds":"same"`}},
		{"verify patched.replay", 1, []string{"tick 7 differs", "have different builds.", "recorded: ", rebuilt.Build, "this one: ", self.Build}},
		{"verify ported.replay", 1, []string{"may or may not", `mips\x1b`}},
		{"diff self.replay rebuilt.replay", 0, []string{"agree", "A and B have different builds."}},
		{"diff self.replay ported.replay", 1, []string{"by state", "A and B may or may not", "A: ", "B: "}},
	}.run(t, game)
	for _, line := range []string{"info cross.replay", "verify self.replay", "diff self.replay cross.replay"} {
		if _, out, _ := run([]*match.Runner{game}, line); strings.Contains(out, "different") || strings.Contains(out, "another") {
			t.Errorf("%s:\n%s", line, out)
		}
	}
}
