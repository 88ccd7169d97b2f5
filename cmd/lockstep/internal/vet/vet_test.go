package vet

import (
	"fmt"
	"go/ast"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

func TestMain(m *testing.M) {
	ServeGoVet()
	os.Exit(m.Run())
}

// expect compares lines such as "dir/file.go:1:2: message" with the want
// comments of all packages in testdata.
func expect(t *testing.T, lines []string) {
	t.Helper()
	got := map[string][]string{}
	for _, line := range lines {
		m := regexp.MustCompile(`(\w+\.go:\d+):\d+: (.*)`).FindStringSubmatch(line)
		if m == nil {
			t.Fatalf("not a finding: %s", line)
		}
		got[m[1]] = append(got[m[1]], m[2])
	}
	files, _ := filepath.Glob("testdata/*/*.go")
	wants, quoted, count := regexp.MustCompile(`want( "[^"]+")+`), regexp.MustCompile(`"([^"]+)"`), 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(source), "\n") {
			place := fmt.Sprintf("%s:%d", filepath.Base(file), i+1)
			for _, want := range quoted.FindAllStringSubmatch(wants.FindString(line), -1) {
				count++
				if j := slices.IndexFunc(got[place], func(s string) bool { return strings.Contains(s, want[1]) }); j >= 0 {
					got[place] = slices.Delete(got[place], j, j+1)
				} else {
					t.Errorf("%s: no finding with %s", place, want[0])
				}
			}
		}
	}
	for place, messages := range got {
		for _, message := range messages {
			t.Errorf("%s: unexpected: %s", place, message)
		}
	}
	if count == 0 {
		t.Fatal("testdata has no want comments")
	}
}

func TestCheck(t *testing.T) {
	findings, err := Check(t.Context(), "", "", "./testdata/rules", "./testdata/reach", "./testdata/caches", "./testdata/loaders", "./testdata/client")
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s: %s", f.Position, f.Text()))
	}
	expect(t, lines)
}

func TestGoVetFindsTheSame(t *testing.T) {
	if testing.Short() {
		t.Skip("starts the tool for every imported package")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	// Package reach is only imported, by above; its findings must come once.
	cmd := exec.CommandContext(t.Context(), "go", "vet", "-vettool="+self, "./testdata/above", "./testdata/rules", "./testdata/caches", "./testdata/loaders", "./testdata/client")
	out, err := cmd.CombinedOutput()
	if err == nil {
		t.Error("go vet succeeded")
	}
	expect(t, slices.DeleteFunc(strings.Split(string(out), "\n"), func(line string) bool { return line == "" || line[0] == '#' }))
}

func TestALibrarysSetterCountsOnlyIfItIsUsed(t *testing.T) {
	const testdata = engine + "/cmd/lockstep/internal/vet/testdata/"
	program, err := summarizeAll(packages.Config{Context: t.Context()}, map[string]bool{testdata + "client": true, testdata + "outside": true})
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range program {
		s.Library = s.Package == testdata+"outside"
	}
	findings, _ := solve(program)
	for name, want := range map[string]bool{"viaPointer": true, "LocalSlot": true, "viaSetter": false, "viaCommand": false} {
		if slices.ContainsFunc(findings, func(f Finding) bool { return strings.Contains(f.Message, name) }) != want {
			t.Errorf("%s: want a finding: %v", name, want)
		}
	}
}

func TestCheckRefuses(t *testing.T) {
	for pattern, want := range map[string]string{
		"./testdata/systems":      "no sim.Game",
		"./testdata/broken":       "broken.go:4:13: undefined: missing",
		"./testdata/absent":       "not found",
		"./testdata/leaf/leaf.go": "not files",
	} {
		if _, err := Check(t.Context(), "", "", pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", pattern, err, want)
		}
	}
}

// A game's dependencies can hold any Go, and the standard library has most of it.
func TestSummarizeAcceptsAnyCode(t *testing.T) {
	loaded, err := load(packages.Config{Context: t.Context(), Mode: packages.LoadSyntax}, []string{"maps", "slices", "sync", "iter", "reflect", "text/template"})
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range loaded {
		s := summarize(p.Fset, p.Syntax, p.Types, p.TypesInfo, nil)
		for _, file := range p.Syntax {
			for _, decl := range file.Decls {
				if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil &&
					!slices.ContainsFunc(s.Nodes, func(n *node) bool { return n.Kind == function && strings.HasSuffix(n.Key, "."+fn.Name.Name) }) {
					t.Errorf("%s.%s has no node", p.PkgPath, fn.Name.Name)
				}
			}
		}
	}
}

// Each function returns what all the others return, so the chains of calls are
// beyond counting.
func TestWalkIsBounded(t *testing.T) {
	s := &summary{Nodes: []*node{{Key: entryKey("Step"), Edges: []string{"result 0"}}}}
	const functions = 30
	for i := range functions {
		result := &node{Key: fmt.Sprint("result ", i), Kind: local}
		result.Faults = []fault{{Finding: Finding{Message: result.Key}}}
		s.Nodes = append(s.Nodes, result)
		for j := range functions {
			site := &node{Key: fmt.Sprint("call ", i, j), Kind: call, Edges: []string{fmt.Sprint("result ", j)}}
			result.add(site.Key)
			s.Nodes = append(s.Nodes, site)
		}
	}
	if findings, _ := solve([]*summary{s}); len(findings) != functions {
		t.Errorf("reached %d functions of %d", len(findings), functions)
	}
}

func TestExamplesAreClean(t *testing.T) {
	findings, err := Check(t.Context(), repository, "", "./examples/...")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range findings {
		t.Errorf("%s: %s", f.Position, f.Text())
	}
}

func TestCalledByGoVet(t *testing.T) {
	for args, want := range map[string]bool{
		"-V=full": true, "-flags": true, "b001/vet.cfg": true, "-json b001/vet.cfg": true,
		"": false, "--version": false, "vet": false, "replay info a.cfg": false,
	} {
		if calledByGoVet(strings.Fields(args)) != want {
			t.Errorf("%q: want %v", args, want)
		}
	}
}
