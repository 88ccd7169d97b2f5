package crossarch

import (
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/replay/probe"
)

func strayed(target, replay string, tick int64) Result {
	return Result{Target: target, Status: Failed, mismatches: []mismatch{{"game", probe.Mismatch{Golden: probe.Golden{Replay: replay}, Tick: tick}}}}
}

func TestWhatATargetIsBisectedAgainst(t *testing.T) {
	failing := strayed("arm64", "/a.replay", 5)
	for want, others := range map[string][]Result{
		"wasm":  {strayed("amd64", "/b.replay", 5), {Target: "386", Status: Skipped}, {Target: "wasm", Status: Passed}},
		"386":   {strayed("amd64", "/a.replay", 9), strayed("386", "/b.replay", 5)},
		"arm":   {strayed("amd64", "/a.replay", 5), strayed("arm", "/a.replay", 9)},
		"amd64": {strayed("s390x", "/a.replay", 5)},
		"":      {strayed("amd64", "/a.replay", 5)},
	} {
		got, found := host{os: "linux", arch: "amd64"}.counterpart(append(others, failing), failing.mismatches[0])
		if found != (want != "") || found && got.Target != want {
			t.Errorf("got %q, %v; want %q", got.Target, found, want)
		}
	}
}

func TestAChangedGameIsNamedOnce(t *testing.T) {
	h, err := thisHost()
	if err != nil {
		t.Skip(err)
	}
	results := []Result{strayed(h.arch, "/a.replay", 5), strayed("wasm", "/a.replay", 5)}
	if err := (Job{}).Bisect(t.Context(), results); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	WriteDesyncs(&out, results)
	if got := out.String(); !strings.Contains(got, h.arch+", wasm against the recording") || strings.Count(got, "tick 5, so the game has changed") != 1 {
		t.Error(got)
	}
}
