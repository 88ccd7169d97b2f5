// Package docs checks the manual against the repository.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Error(err)
	}
	return string(data)
}

// pages returns the README and then the manual.
func pages(t *testing.T) []string {
	manual, err := filepath.Glob(root + "/docs/*.md")
	if err != nil || len(manual) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	return append([]string{root + "/README.md"}, manual...)
}

// lines returns the lines of code that are not blank, with their spacing folded.
func lines(code string) []string {
	var out []string
	for line := range strings.Lines(code) {
		if fields := strings.Fields(line); len(fields) > 0 {
			out = append(out, strings.Join(fields, " "))
		}
	}
	return out
}

// quotes reports whether the excerpt is in the source. A line "// ..." skips lines.
func quotes(source, excerpt string) bool {
	rest := "\n" + strings.Join(lines(source), "\n") + "\n"
	for run := range strings.SplitSeq("\n"+strings.Join(lines(excerpt), "\n")+"\n", "\n// ...") {
		run = strings.TrimSuffix(run, "\n")
		at := strings.Index(rest, run+"\n")
		if at < 0 {
			return false
		}
		rest = rest[at+len(run):]
	}
	return true
}

func TestQuotesNeedsEveryLineInOrder(t *testing.T) {
	for excerpt, want := range map[string]bool{
		"a  1\nb": true, "a 1\n// ...\nc": true, "// ...\nb\n// ...": true,
		"a 1\nc": false, "c\n// ...\nb": false, "a": false,
	} {
		if quotes("\ta 1\n\nb\nc\n", excerpt) != want {
			t.Errorf("%q: want %v", excerpt, want)
		}
	}
}

var goBlock = regexp.MustCompile("(?s)(?:<!-- from: (\\S+) -->\\s*)?```go\n(.*?)```")

func TestGoCodeComesFromCompiledFiles(t *testing.T) {
	for _, page := range pages(t) {
		for _, block := range goBlock.FindAllStringSubmatch(read(t, page), -1) {
			from, code := block[1], block[2]
			if !strings.HasSuffix(from, ".go") || strings.Contains(from, "testdata/") {
				t.Errorf("%s: this code needs a line <!-- from: FILE.go --> before it:\n%s", page, code)
			} else if !quotes(read(t, filepath.Join(root, from)), code) {
				t.Errorf("%s: %s does not have this code:\n%s", page, from, code)
			}
		}
	}
}

var (
	fenced    = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	link      = regexp.MustCompile(`\]\(([^)#:\s]*)(?:#([^)]*))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug = regexp.MustCompile(`[^\w -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, m := range link.FindAllStringSubmatch(fenced.ReplaceAllString(read(t, page), "code"), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if m[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(read(t, target), -1), func(h []string) bool {
				return strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == m[2]
			}) {
				t.Errorf("%s: %s has no heading %q", page, target, m[2])
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	all := pages(t)
	readme := read(t, all[0])
	for _, page := range all[1:] {
		if !strings.Contains(readme, "(docs/"+filepath.Base(page)+")") {
			t.Errorf("the README does not link to %s", page)
		}
	}
}
