package bisect

import (
	"slices"

	"github.com/lockstep/lockstep/internal/replay/probe"
)

// moment is a point within a tick of one build.
type moment struct {
	done   int    // systems that have run
	system string // the one that ran last; empty if only the other build moved on
}

// firstDifference walks the systems that two builds ran on one tick, from a world
// with the checksum before, and returns the first moments at which their worlds
// differ. The lists need not be alike: a build may have skipped, gained, renamed or
// moved a system. They are not empty, and end with different checksums.
func firstDifference(before uint64, a, b []probe.System) [2]moment {
	// alone reports whether the first of these runs without a partner among the others.
	alone := func(these, others []probe.System) bool {
		return !ran(others, these[0].Name) && (ran(these, others[0].Name) || these[0].Checksum == before)
	}
	for i, j := 0, 0; ; {
		switch {
		case i == len(a)-1 && j == len(b)-1:
			return [2]moment{{i + 1, a[i].Name}, {j + 1, b[j].Name}}
		case j == len(b)-1 || i < len(a)-1 && alone(a[i:], b[j:]):
			if a[i].Checksum != before {
				return [2]moment{{i + 1, a[i].Name}, {j, ""}}
			}
			i++
		case i == len(a)-1 || alone(b[j:], a[i:]):
			if b[j].Checksum != before {
				return [2]moment{{i, ""}, {j + 1, b[j].Name}}
			}
			j++
		default:
			n := together(a[i:len(a)-1], b[j:len(b)-1])
			if n == 0 {
				return [2]moment{{i + 1, a[i].Name}, {j + 1, b[j].Name}}
			}
			i, j = i+n, j+n
			before = a[i-1].Checksum
		}
	}
}

func ran(systems []probe.System, name string) bool {
	return slices.ContainsFunc(systems, func(s probe.System) bool { return s.Name == name })
}

// together returns after how many systems the worlds are equal again, or 0. Only
// systems in another order get more than one, since that may do no harm.
func together(a, b []probe.System) int {
	for n := range min(len(a), len(b)) {
		if a[n].Checksum == b[n].Checksum {
			return n + 1
		}
		if a[0].Name == b[0].Name {
			break
		}
	}
	return 0
}
