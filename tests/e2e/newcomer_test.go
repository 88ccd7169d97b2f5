package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

var lastWords = regexp.MustCompile(`over after \d+ ticks, checksum [0-9a-f]{16}.*`)

// sameEnd waits for two players of a small example, and returns their last line.
func sameEnd(t *testing.T, a, b *process) string {
	t.Helper()
	first, second := lastWords.FindString(a.finish(0)), lastWords.FindString(b.finish(0))
	if first == "" || first != second {
		t.Errorf("the players ended on %q and %q", first, second)
	}
	return first
}

// held is a key that is never let go.
type held byte

func (key held) Read(p []byte) (int, error) {
	time.Sleep(time.Millisecond)
	p[0] = byte(key)
	return 1, nil
}

func TestMinimalExample(t *testing.T) {
	parallel(t)
	source, err := os.ReadFile(filepath.Join(checkout, "examples/minimal/main.go"))
	if lines := strings.Count(string(source), "\n"); err != nil || lines > 60 {
		t.Errorf("%d lines, %v", lines, err)
	}
	url := serve(t)
	strong, idle := command(t, "minimal", url), command(t, "minimal", url)
	strong.Stdin = held('\n')
	sameEnd(t, strong.start(), idle.start())
	wantAll(t, strong.stdout.String(), "you o---")
	wantAll(t, idle.stdout.String(), "---o them")
}

// The program is taken from the page itself, into a module of its own.
func TestTutorialInANewModule(t *testing.T) {
	parallel(t)
	page, err := os.ReadFile(filepath.Join(checkout, "docs/tutorial.md"))
	dir := t.TempDir()
	if err == nil {
		err = newModule(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)<!-- from: examples/tutorial/(\\S+) -->\n```go\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		files[block[1]] += block[2]
	}
	files["result.key"] = strings.Repeat("k", 32) + "\n"
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	if err := goTool(dir, nil, "build", "-o", "bin/", "./..."); err != nil {
		t.Fatal(err)
	}
	coins := exe(filepath.Join(dir, "bin", "game"))
	offline := command(t, coins, "-seconds", "3").start()
	backend := command(t, exe(filepath.Join(dir, "bin", "backend")), "-listen", "127.0.0.1:0")
	backend.Dir = dir
	backend.start().await("\n")

	url := serve(t, "--result-url", strings.TrimSpace(backend.stdout.String()), "--result-key", filepath.Join(dir, "result.key"))
	a, b := command(t, coins, "-seconds", "3", url), command(t, coins, "-seconds", "3", url)
	a.Stdin = strings.NewReader("s")
	a.start().await("Waiting")
	wantAll(t, sameEnd(t, a, b.start()), "180 ticks", " 0 desyncs")
	scores := regexp.MustCompile(`(A \d+, B \d+)\. You are B.*\nover`).FindStringSubmatch(b.stdout.String())
	if scores == nil {
		t.Fatalf("B showed no score: %s", b.describe())
	}
	backend.await(": completed, " + scores[1] + " (unanimous)")

	alone := offline.finish(0)
	wantAll(t, alone, "You are A", "over after 180 ticks")
	// The runners start in the middle row, which has 7 rows and the score under it.
	for start, game := range map[string]string{`.{5}\[A>`: b.stdout.String(), `.{51}<B\]`: alone} {
		frame := `\n` + start + `.*\n(.*\n){7}A .*\n`
		if !regexp.MustCompile(frame).MatchString(alone) || regexp.MustCompile(frame+"over").MatchString(game) {
			t.Errorf("the runner %s did not start there, or never left", start)
		}
	}
}
