package main

import (
	"bytes"
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/tool/cli"
)

func bench(t *testing.T, cases []Case, figures []Figure, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	args = append([]string{"--rounds", "1", "--round-time", "0"}, args...)
	status = cli.Run(t.Context(), rootCommand(cases, figures), args, &out, &errs)
	return status, out.String(), errs.String()
}

func idle(n int) Work { return Work{Items: n, Run: func() { time.Sleep(time.Microsecond) }} }

func TestWorksAlternateOnTheirOwnThreads(t *testing.T) {
	var turns []int
	ready := false
	work := func(threads int) Work {
		return Work{Items: 1, Threads: threads, Before: func() { ready = true }, Run: func() {
			if !ready {
				t.Error("Run without Before")
			}
			ready = false
			turns = append(turns, runtime.GOMAXPROCS(0))
		}}
	}
	before := runtime.GOMAXPROCS(0)
	Timer{Rounds: 3}.Best(work(0), work(3))
	if got := slices.Compact(turns); !slices.Equal(got, []int{1, 3, 1, 3, 1, 3}) || runtime.GOMAXPROCS(0) != before {
		t.Errorf("GOMAXPROCS went %v, and is now %d", got, runtime.GOMAXPROCS(0))
	}
}

func TestFilterScalingAndCheck(t *testing.T) {
	var sizes []int
	sized := func(n int) Work { sizes = append(sizes, n); return idle(n) }
	rows := []Case{
		{Name: "a/kept", Against: "itself", Target: 1e-12, Scales: true, Subject: sized, Baseline: idle},
		{Name: "a/other", Subject: idle},
	}
	extra := []Figure{{"kept figure", "bytes", func(Timer) float64 { return 7 }}}
	status, out, errs := bench(t, rows, extra, "--filter", "kept", "--json", "--check")
	var r report
	if err := json.Unmarshal([]byte(out), &r); err != nil || len(r.Rows) != 2 || len(r.Figures) != 1 {
		t.Fatalf("output %s: %v", out, err)
	}
	if first := r.Rows[0]; status != 1 || !strings.Contains(errs, "a/kept") || !first.OverTarget || first.Ratio != first.Nanos/first.BaseNanos {
		t.Errorf("status %d, stderr %q, row %+v", status, errs, first)
	}
	if r.Rows[1].Name != "scaling/a/kept" || !slices.Equal(sizes, []int{Entities, ManyEntities, Entities}) {
		t.Errorf("the scaling row is %+v, of sizes %v", r.Rows[1], sizes)
	}
	if status, out, _ := bench(t, rows, extra); status != 0 || !strings.Contains(out, "MISSED") || !strings.Contains(out, "7 bytes") {
		t.Errorf("status %d:\n%s", status, out)
	}
}

func TestBadUsage(t *testing.T) {
	for _, args := range [][]string{{"--filter", "("}, {"--filter", "no such case"}, {"--rounds", "0"}} {
		if status, _, errs := bench(t, cases, figures, args...); status != 2 || !strings.Contains(errs, args[0]) {
			t.Errorf("%v: status %d, stderr %q", args, status, errs)
		}
	}
	if err := cli.CheckHelp(rootCommand(nil, nil)); err != nil {
		t.Error(err)
	}
}

func TestEveryCaseRuns(t *testing.T) {
	settle = false
	status, out, errs := bench(t, cases, nil, "--json")
	var r report
	if err := json.Unmarshal([]byte(out), &r); status != 0 || err != nil || len(r.Rows) != len(expand(cases)) {
		t.Fatalf("status %d, %d rows, %v, stderr %q", status, len(r.Rows), err, errs)
	}
}

func TestSceneIsTreesWithParentsFirst(t *testing.T) {
	nodes := Scene(3 * TreeSize)
	depths, counts := make([]int, len(nodes)), [3]int{}
	for i, node := range nodes {
		if node.Parent >= i || node.Parent >= 0 && node.Parent/TreeSize != i/TreeSize {
			t.Fatalf("node %d has parent %d", i, node.Parent)
		}
		if node.Parent >= 0 {
			depths[i] = depths[node.Parent] + 1
		}
		counts[depths[i]]++
	}
	if counts != [3]int{3, 9, 18} || !slices.Equal(nodes, Scene(len(nodes))) {
		t.Errorf("the levels hold %v nodes, or the scene is not repeatable", counts)
	}
}
