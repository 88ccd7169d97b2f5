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

func TestWordsAndEmojiMayBeJoinedButNotReordered(t *testing.T) {
	const wales = "\U0001F3F4\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F"
	for s, want := range map[string]string{
		"علی\u200cرضا":   "",
		"👩\u200d🚀":       "",
		"🏳\ufe0f\u200d🌈": "",
		"\U0001FAE9":     "", // of Unicode 16
		"\ufffd":         "",
		wales:            "",

		wales + "\U000E0067": "\U000E0067",
		"a\u200c\u202eb":     "\u202e",
		"a\u2066b":           "\u2066",
		"a\u200fb":           "\u200f",
		"a\u200bb":           "\u200b",
		"\ufeffa":            "\ufeff",
		"a\u2028":            "\u2028",
		"a\r":                "\r",
		"a\xe9":              "\xe9",
	} {
		if got, line := Unprintable(s), Line(s); got != want || (line == s) != (want == "") || !Printable(line) {
			t.Errorf("%+q: %+q is unprintable, and the line is %+q", s, got, line)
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
