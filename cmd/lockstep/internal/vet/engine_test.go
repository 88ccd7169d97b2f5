package vet

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/lockstep/lockstep/internal/tool/needs"
)

const repository = "../../../.."

func TestEngineIsClean(t *testing.T) {
	needs.Sources(t, repository)
	for _, tags := range []string{"", "purego,fixedcheck"} {
		findings, err := Check(t.Context(), repository, tags, "./fixed/...", "./sim/...")
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range findings {
			t.Errorf("%s: %s", f.Position, f.Text())
		}
	}
}

func TestFaultsPlantedInTheEngineAreFound(t *testing.T) {
	plants := map[string]struct{ code, want string }{
		"fixed":                 {`func planted(a Real) Real { return FromFloat64(a.Float64()) }`, "floating-point"},
		"sim":                   {`import "time"; func planted() int64 { return time.Now().Unix() }`, "clock"},
		"sim/ecs":               {`func (c *Column[T]) planted(m map[int]int) { for range m {} }`, "random order"},
		"sim/transform":         {`import "` + engine + `/fixed"; func planted(a, b fixed.Real) fixed.Real { return a * b }`, "use Mul"},
		"sim/unlisted":          {`import "` + engine + `/internal/base/ring"; func Step() { ring.Planted() }; func Run() { go Step() }`, "goroutine"},
		"internal/numeric/wide": {`import "math/rand"; func planted() int { return rand.Int() }`, "math/rand"},
		"internal/world/store":  {`var plantedCount int; func planted() { plantedCount++ }`, "package variable"},
		"internal/base/ring":    {`import "os"; func Planted() { os.Getpid() }`, "(from unlisted.Step > ring.Planted)"},
	}
	root, err := filepath.Abs(repository)
	if err != nil {
		t.Fatal(err)
	}
	file := func(dir string) string { return filepath.Join(root, dir, "planted.go") }
	config := packages.Config{Context: t.Context(), Dir: root, Overlay: map[string][]byte{}}
	for dir, plant := range plants {
		config.Overlay[file(dir)] = []byte("package " + filepath.Base(dir) + "; " + plant.code)
	}
	findings, err := check(config, []string{"./fixed/...", "./sim/..."})
	if err != nil {
		t.Fatal(err)
	}
	for dir, plant := range plants {
		if !slices.ContainsFunc(findings, func(f Finding) bool {
			return f.Position.Filename == file(dir) && strings.Contains(f.Text(), plant.want)
		}) {
			t.Errorf("%s: no finding with %q among %v", dir, plant.want, findings)
		}
	}
}

func TestAGameDoesNotPayForTheEngine(t *testing.T) {
	config := packages.Config{Context: t.Context(), Dir: repository}
	roots, err := list(config, []string{"./examples/arena"})
	if err != nil {
		t.Fatal(err)
	}
	if own, err := summarizeEngine(config, roots); len(own) > 0 || err != nil {
		t.Errorf("%d of the engine's packages were read: %v", len(own), err)
	}
}
