package main

import (
	"runtime"
	"strings"
	"testing"
)

func TestAPathStaysOneWordOfAHint(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the quotes are those of a POSIX shell")
	}
	for path, want := range map[string]string{
		"/tmp/a.replay":   "verify /tmp/a.replay\n",
		"-f/a.replay":     "verify ./-f/a.replay\n",
		"it's $HOME; x":   `verify 'it'\''s $HOME; x'` + "\n",
		"two\nlines\x1b[": "verify 'two",
	} {
		var b strings.Builder
		writeFileHint(&b, "Replay: ", path, "verify")
		if got := b.String(); !strings.Contains(got, want) || strings.Count(got, "\n") != 2 || strings.Contains(got, "\x1b") {
			t.Errorf("%q gave %q", path, got)
		}
	}
}
