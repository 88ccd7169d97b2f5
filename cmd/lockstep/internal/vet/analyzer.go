// Package vet finds nondeterminism and fixed-point slips in the code that a
// game's Init, Step and Over can reach.
//
// A game is usually declared in a package that imports its systems, so whether
// a function is simulation code is unknown when its own package is analysed.
// Each package is therefore reduced to a summary, a graph of what refers to
// what with the would-be findings attached, and findings are reported where a
// walk from a game first arrives at them. The standard library and the engine
// have no summaries in a game's graph: calls into them are judged by name and
// type. The engine's simulation packages are checked as a graph of their own.
package vet

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// analyzer is the check in the form that go vet runs.
var analyzer = &analysis.Analyzer{
	Name:      "determinism",
	Doc:       "report nondeterminism and fixed-point slips in code that a lockstep game's Init, Step and Over reach",
	Run:       analyze,
	FactTypes: []analysis.Fact{new(summaries)},
}

// A Finding is one fault in simulation code.
type Finding struct {
	Position token.Position
	Message  string
	// Trail names the game's function that reaches the fault, then the
	// functions on the way. It is empty for a faulty comment.
	Trail []string
}

// Text is the message followed by the trail.
func (f Finding) Text() string {
	trail := f.Trail
	if len(trail) == 0 {
		return f.Message
	}
	if len(trail) > 5 {
		trail = slices.Concat(trail[:2], []string{"..."}, trail[len(trail)-2:])
	}
	return fmt.Sprintf("%s (from %s)", f.Message, strings.Join(trail, " > "))
}

// id is equal for findings that would read as repeats.
func (f Finding) id() string {
	return fmt.Sprintf("%s:%d: %s", f.Position.Filename, f.Position.Line, f.Message)
}

func compareFindings(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.Position.Filename, b.Position.Filename),
		cmp.Compare(a.Position.Offset, b.Position.Offset),
		cmp.Compare(a.Message, b.Message))
}

// summaries holds a package's summary and those of all it imports, because go
// vet hands a package only the facts of its direct imports.
type summaries struct{ List []*summary }

func (*summaries) AFact() {}

func analyze(pass *analysis.Pass) (any, error) {
	if !followed(pass.Pkg.Path(), pass.Module != nil && pass.Module.Path != "") {
		return nil, nil
	}
	var all []*summary
	known, reported := map[string]bool{}, map[string]bool{}
	for _, imported := range pass.Pkg.Imports() {
		var fact summaries
		pass.ImportPackageFact(imported, &fact)
		for _, s := range fact.List {
			if !known[s.Package] {
				known[s.Package] = true
				all = append(all, s)
				for _, id := range s.Reported {
					reported[id] = true
				}
			}
		}
	}
	own := summarize(pass.Fset, pass.Files, pass.Pkg, pass.TypesInfo, known)
	own.Library = pass.Module != nil && pass.Module.Version != ""
	all = append(all, own)
	findings, _ := solve(all)
	for _, f := range findings {
		if !reported[f.id()] {
			own.Reported = append(own.Reported, f.id())
			pass.Report(analysis.Diagnostic{Pos: place(pass.Fset, f.Position), Message: f.Text()})
		}
	}
	pass.ExportPackageFact(&summaries{all})
	return nil, nil
}

// place returns a Pos that prints as p, which may lie in another package.
func place(fset *token.FileSet, p token.Position) token.Pos {
	file := fset.AddFile(p.Filename, -1, 1)
	file.AddLineColumnInfo(0, p.Filename, p.Line, p.Column)
	return file.Pos(0)
}
