package vet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Check returns the findings of the games in the packages that match patterns
// and in those they import. The patterns are relative to dir, and tags is a
// list of build tags as the go command takes it. It is an error if there is no
// game, since nothing would have been checked.
//
// Patterns that match the engine's own simulation packages have those checked
// too, which needs no game.
func Check(ctx context.Context, dir, tags string, patterns ...string) ([]Finding, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, fmt.Errorf("running the go command: %w", err)
	}
	config := packages.Config{Context: ctx, Dir: dir}
	if tags != "" {
		config.BuildFlags = []string{"-tags=" + tags}
	}
	return check(config, patterns)
}

func check(config packages.Config, patterns []string) ([]Finding, error) {
	roots, err := list(config, patterns)
	if err != nil {
		return nil, err
	}
	games, err := summarizeAll(config, imported(roots, func(p *packages.Package) bool { return followed(p.PkgPath, p.Module != nil) }))
	if err != nil {
		return nil, err
	}
	own, err := summarizeEngine(config, roots)
	if err != nil {
		return nil, err
	}
	findings, hasGame := solve(games)
	if !hasGame && len(own) == 0 {
		return nil, fmt.Errorf("nothing to check: no sim.Game is declared in %s or its imports", strings.Join(patterns, " "))
	}
	ownFindings, _ := solve(own)
	return append(findings, ownFindings...), nil
}

// list returns the packages that match patterns, with their imports and no code.
func list(config packages.Config, patterns []string) ([]*packages.Package, error) {
	config.Mode = packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedModule
	roots, err := load(config, patterns)
	if err != nil {
		return nil, err
	}
	if len(roots) == 0 {
		return nil, fmt.Errorf("no packages match %s", strings.Join(patterns, " "))
	}
	if roots[0].PkgPath == "command-line-arguments" {
		return nil, errors.New("name packages, such as ./..., and not files")
	}
	return roots, nil
}

// imported returns the paths of roots and of all they import, as far as follow agrees.
func imported(roots []*packages.Package, follow func(*packages.Package) bool) map[string]bool {
	known := map[string]bool{}
	packages.Visit(roots, func(p *packages.Package) bool {
		if follow(p) {
			known[p.PkgPath] = true
		}
		return known[p.PkgPath]
	}, nil)
	return known
}

// summarizeAll parses only the known packages; the types of the rest come from
// the build cache.
func summarizeAll(config packages.Config, known map[string]bool) ([]*summary, error) {
	if len(known) == 0 {
		return nil, nil
	}
	config.Mode = packages.LoadSyntax | packages.NeedModule
	loaded, err := load(config, slices.Sorted(maps.Keys(known)))
	if err != nil {
		return nil, err
	}
	var program []*summary
	for _, p := range loaded {
		s := summarize(p.Fset, p.Syntax, p.Types, p.TypesInfo, known)
		s.Library = p.Module != nil && p.Module.Version != ""
		program = append(program, s)
	}
	return program, nil
}

// load fails with the first error in any package.
func load(config packages.Config, patterns []string) ([]*packages.Package, error) {
	loaded, err := packages.Load(&config, patterns...)
	if config.Context.Err() != nil {
		return nil, config.Context.Err()
	}
	if err != nil {
		if _, stderr, ok := strings.Cut(err.Error(), "stderr: "); ok && stderr != "" {
			return nil, errors.New(stderr)
		}
		return nil, err
	}
	for p := range packages.Postorder(loaded) {
		if len(p.Errors) == 0 {
			continue
		}
		// The go command's error comes first, and repeats all the others.
		first := p.Errors[max(0, slices.IndexFunc(p.Errors, func(e packages.Error) bool { return e.Kind != packages.ListError }))]
		if first.Pos == "" {
			return nil, errors.New(first.Msg)
		}
		return nil, first
	}
	return loaded, nil
}
