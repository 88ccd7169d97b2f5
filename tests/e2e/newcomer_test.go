package e2e

import (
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
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	coins := exe(filepath.Join(dir, "coins"))
	if err := goTool(dir, nil, "build", "-o", coins); err != nil {
		t.Fatal(err)
	}

	url := serve(t)
	a, b := command(t, coins, "-seconds", "3", url), command(t, coins, "-seconds", "3", url)
	a.Stdin = strings.NewReader("s")
	a.start().await("Waiting")
	wantAll(t, sameEnd(t, a, b.start()), "180 ticks", " 0 desyncs")
	wantAll(t, b.stdout.String(), "You are B")
	if !regexp.MustCompile("\r\nA [.$] ").MatchString(b.stdout.String()) {
		t.Error("B never saw A leave the top row")
	}
}
