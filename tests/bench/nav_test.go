package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/tool/navscene"
	"github.com/lockstep/lockstep/sim/nav"
)

const (
	tinyMap = "type octile\nheight 3\nwidth 4\nmap\n.G..\n.@T.\nS...\n"
	// The second length is wrong: it cuts a corner.
	tinyScenarios = "version 1\n0\tmy maps/tiny.map\t4\t3\t0\t0\t3\t2\t5\n0\ttiny.map\t4\t3\t0\t1\t1\t0\t1.41421\n"
)

func mapFolder(t *testing.T, grid, scenarios string) string {
	folder := t.TempDir()
	for name, text := range map[string]string{"tiny.map": grid, "tiny.map.scen": scenarios} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestMapsAreCheckedAndTimed(t *testing.T) {
	asOnWindows := func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") + "\r\n" }
	for _, folder := range []string{mapFolder(t, tinyMap, tinyScenarios), mapFolder(t, asOnWindows(tinyMap), asOnWindows(tinyScenarios))} {
		status, out, errs := bench(t, nil, nil, "--maps", folder, "--json")
		var r report
		if err := json.Unmarshal([]byte(out), &r); status != 0 || err != nil || len(r.Rows) != 4 {
			t.Fatalf("status %d, %v, stdout %q, stderr %q", status, err, out, errs)
		}
		if f := r.Figures[0]; f.Value != 1 || f.Unit != "of 2 scenarios" {
			t.Errorf("got %+v, want one wrong length", f)
		}
	}
}

func TestBadMapsAreRefused(t *testing.T) {
	for want, folder := range map[string]string{
		"no .map file": t.TempDir(),
		"four lines":   mapFolder(t, "", tinyScenarios),
		"has 2 rows":   mapFolder(t, strings.TrimSuffix(tinyMap, "S...\n"), tinyScenarios),
		"has 3 cells":  mapFolder(t, strings.Replace(tinyMap, ".G", "G", 1), tinyScenarios),
		"scenario 3":   mapFolder(t, tinyMap, tinyScenarios+"0 tiny.map 4\n"),
	} {
		if status, _, errs := bench(t, nil, nil, "--maps", folder); status != 2 || !strings.Contains(errs, want) {
			t.Errorf("status %d, stderr %q; want %q", status, errs, want)
		}
	}
}

func TestPlainAStarFindsShortestPaths(t *testing.T) {
	g := &navscene.Bridge(0, 0.4).Grid
	a, from := newPlainAStar(g), nav.Cell{X: 3, Y: 50}
	for y := range int32(64) {
		to := nav.Cell{X: 80, Y: y}
		if path, _ := g.AppendPath(nil, from, to); math.Abs(a.length(from, to)-navscene.Length(path)) > 0.001 {
			t.Errorf("to %v: %v, want %v", to, a.length(from, to), navscene.Length(path))
		}
	}
}
