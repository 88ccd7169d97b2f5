package secret

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadFile(t *testing.T) {
	for name, c := range map[string]struct{ contents, want, err string }{
		"bare":         {contents: "a b", want: "a b"},
		"newline":      {contents: "a b\n", want: "a b"},
		"CRLF":         {contents: "a b\r\n", want: "a b"},
		"BOM and CRLF": {contents: "\ufeffa b\r\n\r\n", want: "a b"},
		"UTF-16LE":     {contents: "\xff\xfea\x00b\x00\r\x00\n\x00", want: "ab"},
		"UTF-16BE":     {contents: "\xfe\xff\x00a\x00b\x00\n", want: "ab"},
		"no mark":      {contents: "a\x00b\x00\n\x00", err: "UTF-16 without a byte order mark"},
		"only a BOM":   {contents: "\ufeff\n", err: "is empty"},
		"too large":    {contents: strings.Repeat("a", MaxFileSize+1), err: "larger than"},
	} {
		path := filepath.Join(t.TempDir(), "key")
		if err := os.WriteFile(path, []byte(c.contents), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := ReadFile(path)
		if string(got) != c.want || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("%s: got %q, %v; want %q, %q", name, got, err, c.want, c.err)
		}
	}
}
