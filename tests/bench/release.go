package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lockstep/lockstep/internal/tool/history"
)

const baseCommit = history.Baseline

// sharedFiles are compiled against baseCommit too, so both builds run the same cases.
// They may use only its API. sharedCases matches what they register.
var (
	sharedFiles = []string{"case.go", "timer.go", "cpu_unix.go", "cpu_other.go", "scene.go", "fixed.go", "ecs.go", "transform.go", "state.go", "rollback.go"}
	sharedCases = regexp.MustCompile(`^(scaling/)?(fixed|ecs|propagate|state|rollback)/`)
)

// A client also asks for the correction, which keeps more worlds. baseCommit has none.
func init() { draw = func(p *player) { p.Correction() } }

// releaseTargets are the greatest ratios to baseCommit. Any other time may be 5% longer.
var releaseTargets = map[string]float64{
	"rollback/8-ticks": 0.55, "scaling/rollback/8-ticks": 0.55,
	"propagate/all-moved": 0.65, "scaling/propagate/all-moved": 0.65,
	"ecs/spawn-despawn": 0.65,
}

// builds is this program built twice: with today's engine, and with that of baseCommit.
type builds struct {
	dir      string
	wasm     bool
	commands [2][]string
}

func buildBoth(ctx context.Context, wasm bool) (_ *builds, err error) {
	b := &builds{wasm: wasm}
	if b.dir, err = os.MkdirTemp("", "lockstep-bench-"); err != nil {
		return nil, err
	}
	if err := b.build(ctx); err != nil {
		b.remove()
		return nil, err
	}
	return b, nil
}

func (b *builds) remove() { os.RemoveAll(b.dir) }

func (b *builds) build(ctx context.Context) error {
	old := filepath.Join(b.dir, "old")
	root, err := history.Checkout(ctx, baseCommit, old)
	if err != nil {
		return err
	}
	sources := [2]string{filepath.Join(root, "tests", "bench"), filepath.Join(old, "tests", "bench")}
	for _, name := range sharedFiles {
		code, err := os.ReadFile(filepath.Join(sources[0], name))
		if err != nil {
			return err
		}
		code = bytes.ReplaceAll(code, []byte("internal/numeric/kernel"), []byte("internal/kernel"))
		if err := os.WriteFile(filepath.Join(sources[1], name), code, 0o666); err != nil {
			return err
		}
	}
	var runner []string
	if b.wasm {
		goroot, err := history.Output(ctx, ".", "go", "env", "GOROOT")
		if err != nil {
			return err
		}
		runner = []string{"node", filepath.Join(strings.TrimSpace(goroot), "lib", "wasm", "wasm_exec_node.js")}
	}
	for i, source := range sources {
		program := filepath.Join(b.dir, fmt.Sprintf("bench%d.exe", i))
		cmd := exec.CommandContext(ctx, "go", "build", "-C", source, "-trimpath", "-buildvcs=false", "-o", program)
		if b.wasm {
			cmd.Env = append(cmd.Environ(), "GOOS=js", "GOARCH=wasm")
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("go build in %s: %w: %s", source, err, out)
		}
		b.commands[i] = append(runner[:len(runner):len(runner)], program)
	}
	return nil
}

// run has one build measure one case or figure.
func (b *builds) run(ctx context.Context, side int, name string, t Timer) (r report, err error) {
	command := append(b.commands[side], "--json", "--filter", "^"+regexp.QuoteMeta(name)+"$", "--rounds", strconv.Itoa(t.Rounds), "--round-time", t.Round.String())
	out, err := history.Output(ctx, ".", command[0], command[1:]...)
	if err == nil {
		err = json.Unmarshal([]byte(out), &r)
	}
	return r, err
}

// addCase gives the builds short turns, each in a new process. A shared host's speed changes
// by half from one second to the next, so the best of either side would be a matter of luck.
// What counts is the pair of neighbouring turns with the median ratio.
func (b *builds) addCase(ctx context.Context, r *report, c Case, t Timer) error {
	if !sharedCases.MatchString(c.Name) || b.wasm && strings.HasSuffix(c.Name, "/avx2") {
		return nil
	}
	turn := Timer{1, t.Round}
	if b.wasm {
		turn.Rounds = 10 // so that the engine has optimised the code
	}
	pairs := make([][2]float64, t.Rounds)
	for round := range pairs {
		for _, side := range [...]int{round % 2, 1 - round%2} {
			got, err := b.run(ctx, side, c.Name, turn)
			if err != nil {
				return err
			}
			pairs[round][side], r.Machine.Platform = got.Rows[0].Nanos, got.Machine.Platform
		}
	}
	slices.SortFunc(pairs, func(a, b [2]float64) int { return cmp.Compare(a[0]/a[1], b[0]/b[1]) })
	median := pairs[len(pairs)/2]
	target, ratio := cmp.Or(releaseTargets[c.Name], 1.05), median[0]/median[1]
	if b.wasm {
		target = 1.05
		if strings.HasSuffix(c.Name, "propagate/all-moved") {
			target = 0.6
		}
	}
	r.Rows = append(r.Rows, row{c.Name, c.Unit, median[0], baseCommit, median[1], ratio, target, ratio > target})
	return nil
}

func (b *builds) addFigure(ctx context.Context, r *report, f Figure, t Timer) error {
	if !sharedCases.MatchString(f.Name) {
		return nil
	}
	for side, suffix := range [...]string{"", " at " + baseCommit} {
		turn, err := b.run(ctx, side, f.Name, t)
		if err != nil {
			return err
		}
		r.Figures = append(r.Figures, figureResult{f.Name + suffix, turn.Figures[0].Value, f.Unit})
	}
	return nil
}
