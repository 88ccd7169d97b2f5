package text

import (
	"strings"
	"testing"
)

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		`C:\plain "é" 日本`:  `C:\plain "é" 日本`,
		"a\nb\x1b[2J":      `a\nb\x1b[2J`,
		"\xff\u202e\u009b": `\xff\u202e\u009b`,
	} {
		if got := Line(in); got != want || Printable(in) != (in == want) {
			t.Errorf("Line(%q) = %q, Printable = %v", in, got, Printable(in))
		}
	}
}

func TestFileName(t *testing.T) {
	for in, want := range map[string]string{
		"../../etc/passwd":       "etc-passwd",
		`-rf C:\x_1`:             "rf-C-x_1",
		"日本":                     "",
		strings.Repeat("a ", 99): strings.Repeat("a-", 23) + "a",
	} {
		if got := FileName(in); got != want {
			t.Errorf("FileName(%q) = %q", in, got)
		}
	}
}

func TestClipKeepsCharactersWhole(t *testing.T) {
	if got := Clip("a日本", 5); got != "a日" {
		t.Errorf("got %q", got)
	}
}
