// Package layout checks the import rules of docs/architecture.md.
package layout

import (
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/tool/needs"
)

const module = "github.com/lockstep/lockstep/"

// pkg has import paths without the module's prefix.
type pkg struct {
	path          string
	cgo           bool
	imports, deps []string
}

func list(t *testing.T, pattern string, env ...string) []pkg {
	t.Helper()
	needs.Sources(t, "../..")
	cmd := exec.Command("go", "list", "-f", `{{.ImportPath}}|{{len .CgoFiles}}|{{join .Imports " "}}|{{join .Deps " "}}`, module+pattern)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list %s: %v", pattern, err)
	}
	var all []pkg
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "./")) {
		f := strings.Split(line, "|")
		all = append(all, pkg{f[0], f[1] != "0", strings.Fields(f[2]), strings.Fields(f[3])})
	}
	return all
}

func internal(p string) bool { return strings.Contains(p+"/", "/internal/") }

// under reports whether p is one of the roots, or below one.
func under(p string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return p == root || strings.HasPrefix(p, root+"/") })
}

// mayUse lists the public packages that each one may depend on, however indirectly.
var mayUse = map[string]string{
	"./fixed":                "",
	"./sim/ecs":              "",
	"./sim/transform":        "./fixed ./sim/ecs",
	"./sim/physics":          "./fixed ./sim/ecs ./sim/transform",
	"./sim/spatial":          "./fixed ./sim/ecs",
	"./sim/nav":              "./fixed ./sim/ecs ./sim/transform",
	"./sim":                  "./fixed ./sim/ecs",
	"./rollback":             "./fixed ./sim/ecs ./sim",
	"./view":                 "./fixed ./sim/ecs ./sim ./sim/transform ./rollback",
	"./replays":              "./fixed ./sim/ecs ./sim ./sim/transform ./rollback",
	"./replays/replaycmd":    "./fixed ./sim/ecs ./sim ./sim/transform ./replays ./rollback",
	"./simtest":              "./fixed ./sim/ecs ./sim ./sim/transform ./replays ./rollback",
	"./net/client":           "./fixed ./sim/ecs ./sim ./rollback",
	"./net/server":           "./fixed ./sim/ecs ./sim",
	"./net/netsim":           "./fixed ./sim/ecs ./sim ./rollback",
	"./net/server/servercmd": "./fixed ./sim/ecs ./sim ./net/server",
}

func TestPackagesKeepToTheirLayers(t *testing.T) {
	seen := 0
	for _, p := range list(t, "...", "CGO_ENABLED=1") {
		if p.cgo || path.Base(p.path) == "net" {
			t.Errorf("%s uses cgo or is named net", p.path)
		}
		if under(p.path, "./examples") {
			for _, dep := range p.imports {
				if internal(dep) && !under(dep, "./examples") {
					t.Errorf("the example %s imports %s", p.path, dep)
				}
			}
		}
		if internal(p.path) || under(p.path, "./cmd", "./examples", "./tests") {
			continue
		}
		allowed, ok := mayUse[p.path]
		if !ok {
			t.Errorf("%s is public, and has no rule", p.path)
		}
		seen++
		for _, dep := range p.deps {
			if under(dep, ".") && !internal(dep) && !slices.Contains(strings.Fields(allowed), dep) {
				t.Errorf("%s depends on %s", p.path, dep)
			}
		}
	}
	if seen != len(mayUse) {
		t.Errorf("%d public packages, and %d rules", seen, len(mayUse))
	}
}

func TestPackagesLinkOnlyWhatTheyNeed(t *testing.T) {
	const quic = "github.com/quic-go"
	wasm := []string{"GOOS=js", "GOARCH=wasm"}
	for _, rule := range []struct {
		patterns    string
		env, banned []string
	}{
		{"fixed sim/... rollback view replays simtest", nil, []string{"net", quic}},
		{"fixed sim/... rollback view", wasm, []string{"net", quic}},
		{"net/client", nil, []string{"github.com/prometheus", "github.com/golang-jwt", "github.com/MicahParks", quic + "/quic-go/http3"}},
		{"net/client", wasm, []string{quic, "net/http"}},
		{"net/internal/room net/internal/peer net/internal/wire", nil, []string{"net", quic}},
	} {
		for pattern := range strings.FieldsSeq(rule.patterns) {
			for _, p := range list(t, pattern, rule.env...) {
				if i := slices.IndexFunc(p.deps, func(dep string) bool { return under(dep, rule.banned...) }); i >= 0 {
					t.Errorf("%s %v links %s", p.path, rule.env, p.deps[i])
				}
			}
		}
	}
}
