package layout

import (
	"slices"
	"strings"
	"testing"
)

// groups says what of this module the packages in each folder of internal may
// import, besides each other. As for the go command, "/..." takes in a tree.
var groups = map[string]string{
	"base":    "",
	"numeric": "./internal/base/... ./fixed",
	"world":   "./internal/base/... ./internal/numeric/... ./internal/match ./fixed ./sim/ecs",
	"match":   "./internal/base/... ./internal/world/... ./sim",
	"replay":  "./internal/base/... ./internal/world/... ./internal/match/... ./internal/tool/cli ./fixed ./sim/...",
	"tool":    "./...",
}

// commandLines are the libraries that are a command but for its main function.
// Of internal/tool they may link cli, and no other library may link anything.
var commandLines = []string{"./replays/replaycmd", "./internal/replay/replaycli", "./net/server/servercmd"}

func matches(p, patterns string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		tree, isTree := strings.CutSuffix(pattern, "/...")
		return p == pattern || isTree && under(p, tree)
	})
}

// breaches lists how p breaks the rules of the groups.
func breaches(p pkg) (found []string) {
	if rest, ok := strings.CutPrefix(p.path, "./internal/"); ok {
		group, _, _ := strings.Cut(rest, "/")
		allowed, ok := groups[group]
		if !ok {
			return []string{"is in a group that has no rule"}
		}
		if p.path == "./internal/match" { // the ticks lie below the world, and only bind above it
			allowed = "./internal/base/..."
		}
		for _, dep := range p.imports {
			if under(dep, ".") && !under(dep, "./internal/"+group) && !matches(dep, allowed) {
				found = append(found, "imports "+dep)
			}
		}
	}
	if !under(p.path, "./cmd", "./tests", "./examples", "./internal/tool") {
		for _, dep := range p.deps {
			if under(dep, "./internal/tool") && !(dep == "./internal/tool/cli" && slices.Contains(commandLines, p.path)) {
				found = append(found, "is a library, and links "+dep)
			}
		}
	}
	return found
}

func TestInternalGroupsKeepToTheirLayers(t *testing.T) {
	all := list(t, "...")
	for _, p := range append(all, list(t, "...", "GOOS=js", "GOARCH=wasm")...) {
		for _, breach := range breaches(p) {
			t.Errorf("%s %s", p.path, breach)
		}
	}
	for group := range groups {
		if !slices.ContainsFunc(all, func(p pkg) bool { return under(p.path, "./internal/"+group) }) {
			t.Errorf("internal/%s has a rule and no package", group)
		}
	}
}

func TestBreachesAreFound(t *testing.T) {
	for _, c := range []struct{ path, dep, want string }{
		{"./internal/misc", "fmt", "no rule"},
		{"./internal/misc/util", "fmt", "no rule"},
		{"./internal/base/ring", "./fixed", "imports"},
		{"./internal/numeric/wide", "./internal/world/paged", "imports"},
		{"./internal/world/state", "./internal/match/bind", "imports"},
		{"./internal/match", "./internal/world/schema", "imports"},
		{"./internal/match/bind", "./internal/replay/playback", "imports"},
		{"./internal/replay/playback", "./net/client", "imports"},
		{"./internal/replay/playback", "./internal/tool/cli", "links"},
		{"./net/server", "./internal/tool/cli", "links"},
		{"./net/server/servercmd", "./internal/tool/impair", "links"},
	} {
		found := breaches(pkg{path: c.path, imports: []string{c.dep}, deps: []string{c.dep}})
		if len(found) != 1 || !strings.Contains(found[0], c.want) {
			t.Errorf("%s importing %s: got %q, want %q", c.path, c.dep, found, c.want)
		}
	}
}
