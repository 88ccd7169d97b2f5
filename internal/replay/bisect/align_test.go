package bisect

import (
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/replay/probe"
)

func TestFirstDifference(t *testing.T) {
	// "x1" is the system x, after which the checksum is 1. Before the tick it is 0.
	systems := func(s string) (list []probe.System) {
		for _, word := range strings.Fields(s) {
			list = append(list, probe.System{Name: word[:1], Checksum: uint64(word[1] - '0')})
		}
		return list
	}
	for name, c := range map[string]struct {
		a, b string
		want [2]moment
	}{
		"the first of several":      {"x1 y2 z3 S3", "x1 y4 z5 S5", [2]moment{{2, "y"}, {2, "y"}}},
		"idle in one build":         {"x1 y1 z3 S3", "x1 y4 z5 S5", [2]moment{{2, "y"}, {2, "y"}}},
		"no systems":                {"S1", "S2", [2]moment{{1, "S"}, {1, "S"}}},
		"systems in one build":      {"x0 y1 S1", "S2", [2]moment{{2, "y"}, {0, ""}}},
		"a system that is skipped":  {"x1 y2 z3 S3", "x1 z5 S5", [2]moment{{2, "y"}, {1, ""}}},
		"a new one that is idle":    {"x1 y1 z3 S3", "x1 z5 S5", [2]moment{{3, "z"}, {2, "z"}}},
		"a harmless new name":       {"x1 y2 z3 S3", "x1 w2 z5 S5", [2]moment{{3, "z"}, {3, "z"}}},
		"a replacement":             {"x1 y2 z3 S3", "x1 w4 z5 S5", [2]moment{{2, "y"}, {2, "w"}}},
		"a harmless order":          {"x1 y2 z3 S3", "y4 x2 z5 S5", [2]moment{{3, "z"}, {3, "z"}}},
		"an order that matters":     {"x1 y2 z3 S3", "y4 x6 z5 S5", [2]moment{{1, "x"}, {1, "y"}}},
		"a system that runs twice":  {"x1 x2 S2", "x1 S1", [2]moment{{2, "x"}, {1, ""}}},
		"after the last of systems": {"x1 S1", "x1 S2", [2]moment{{2, "S"}, {2, "S"}}},
	} {
		got, back := firstDifference(0, systems(c.a), systems(c.b)), firstDifference(0, systems(c.b), systems(c.a))
		if got != c.want || back != [2]moment{c.want[1], c.want[0]} {
			t.Errorf("%s: got %v and backwards %v, want %v", name, got, back, c.want)
		}
	}
}
