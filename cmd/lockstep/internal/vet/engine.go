package vet

import (
	"regexp"
	"slices"

	"golang.org/x/tools/go/packages"
)

// simulation matches the engine's packages that exist to be run by a Step. It
// names trees, so that a new package in one is checked from its first day.
var simulation = regexp.MustCompile(`^` + regexp.QuoteMeta(engine) + `/(fixed|sim|internal/numeric|internal/world)(/|$)`)

// library matches those among them that a game can import.
var library = regexp.MustCompile(`^` + regexp.QuoteMeta(engine) + `/(fixed|sim)(/|$)`)

// scratch lends out memory whose contents mean nothing, so its writes are no state.
const scratch = engine + "/internal/base/spare"

// conversions are the border between floats and the simulation. It is their
// callers that are reported.
var conversions = []string{"func " + engine + "/fixed.FromFloat64", "func " + engine + "/fixed.Real.Float64"}

// summarizeEngine returns the graph of the engine's libraries among roots, and
// of what they import. It is empty for a game, which thus pays nothing.
//
// Some game may call any function of a simulation package, if only through an
// interface that reflection found, so the walk starts at all of them.
func summarizeEngine(config packages.Config, roots []*packages.Package) ([]*summary, error) {
	roots = slices.DeleteFunc(slices.Clone(roots), func(p *packages.Package) bool {
		_, isEngine := enginePackage(p.PkgPath)
		return !isEngine || !library.MatchString(p.PkgPath)
	})
	program, err := summarizeAll(config, imported(roots, func(p *packages.Package) bool {
		_, isEngine := enginePackage(p.PkgPath)
		return isEngine && p.PkgPath != scratch
	}))
	for _, s := range program {
		if !simulation.MatchString(s.Package) {
			continue
		}
		start := &node{Key: always}
		for _, n := range s.Nodes {
			if n.Kind == function && !slices.Contains(conversions, n.Key) {
				start.add(n.Key)
			}
		}
		s.Nodes = append(s.Nodes, start)
	}
	return program, err
}
