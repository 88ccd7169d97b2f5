package vet

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// assignments knows which package variables get a value after start-up, or from
// outside. One that only initializers and init functions fill is a constant table.
type assignments struct {
	walk       *walk
	byVariable map[string][]use
	callers    map[string][]caller // by callee
	library    map[string]bool     // the functions of other people's modules
}

func newAssignments(w *walk, program []*summary) *assignments {
	a := &assignments{w, map[string][]use{}, map[string][]caller{}, map[string]bool{}}
	for _, s := range program {
		for _, u := range s.Assignments {
			a.byVariable[u.Variable] = append(a.byVariable[u.Variable], u)
			a.library[u.Func] = s.Library
		}
		for _, c := range s.Callers {
			a.callers[c.Callee] = append(a.callers[c.Callee], c)
			a.library[c.Func] = s.Library
		}
	}
	return a
}

// finding returns the finding for a read by the simulation, if it is a fault.
func (a *assignments) finding(read use) (Finding, bool) {
	var others []use
	for _, u := range a.byVariable[read.Variable] {
		overlaps := strings.HasPrefix(u.Fields, read.Fields) || strings.HasPrefix(read.Fields, u.Fields)
		switch {
		case !overlaps || !a.walk.writes(u.IfWrites, map[string]bool{}):
		case a.walk.reached(u.Func):
			return Finding{}, false // the simulation's own write is the finding
		case u.External || a.runsLater(u.Func, u.Package, map[string]bool{}):
			others = append(others, u)
		}
	}
	if len(others) == 0 {
		return Finding{}, false
	}
	first := slices.MinFunc(others, func(a, b use) int {
		return cmp.Or(cmp.Compare(a.Position.Filename, b.Position.Filename), cmp.Compare(a.Position.Offset, b.Position.Offset))
	})
	file := first.Position.Filename
	return Finding{Position: read.Position, Message: fmt.Sprintf(
		"read of package variable %s, which %s:%d assigns, so it may differ between peers; use the tick, the world or the match's settings",
		strings.TrimSuffix(read.Name+"."+read.Fields, "."), filepath.Base(filepath.Dir(file))+"/"+filepath.Base(file), first.Position.Line)}, true
}

// runsLater reports whether fn may run other than in the start-up that every program
// with the package owner shares. That of another main package is one program's own.
func (a *assignments) runsLater(fn, owner string, seen map[string]bool) bool {
	if strings.HasPrefix(fn, "start ") {
		return strings.HasPrefix(fn, "start main ") && fn != "start main "+owner
	}
	if seen[fn] {
		return false
	}
	seen[fn] = true
	if len(a.callers[fn]) == 0 {
		// It is main, or is called through an interface or from out of sight. Of a
		// library's setters, only those count that the game's code uses.
		return !a.library[fn]
	}
	return slices.ContainsFunc(a.callers[fn], func(c caller) bool {
		return c.Keeps && !a.library[c.Func] || a.runsLater(c.Func, owner, seen)
	})
}
