package secret

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readKey(t *testing.T, dir, contents string) (string, error) {
	path := filepath.Join(dir, "key")
	if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
		t.Fatal(err)
	}
	key, err := ReadKey(path)
	return string(key), err
}

func TestKeyIsTheSameOrRefusedWithTheCause(t *testing.T) {
	const key = "0123456789abcdef"
	wide := strings.Join(strings.Split(key+"\n", ""), "\x00")
	for name, c := range map[string]struct{ contents, want, err string }{
		"CRLF":                      {contents: "\ufeff" + key + "\r\n", want: key},
		"two lines":                 {contents: key + "\n" + key + "\n", want: key + "\n" + key},
		"words":                     {contents: "clé à\tmolette 鍵\n", want: "clé à\tmolette 鍵"},
		"UTF-16":                    {contents: "\xff\xfe" + wide + "\x00", want: key},
		"UTF-16 and a byte of LF":   {contents: "\xff\xfe" + wide + "\x00\n", want: key},
		"two lines with CRLF":       {contents: key + "\r\n" + key + "\r\n", err: "carriage return that ends line 1"},
		"space after a line":        {contents: key + " \n" + key, want: key + " \n" + key},
		"a wide space and a joiner": {contents: "鍵\u3000a\u200cb", want: "鍵\u3000a\u200cb"},
		"Latin-1":                   {contents: key + "cl\xe9", want: key + "cl\xe9"},
		"no-break space":            {contents: key + "\u00a0\n", err: "U+00A0"},
		"no-break space in Latin-1": {contents: key + "\xa0\n", err: "save it as UTF-8"},
		"zero width space":          {contents: key + "\n\u200b" + key, err: "line 2"},
		"two marks":                 {contents: "\ufeff\ufeff" + key, err: "U+FEFF"},
		"end of a DOS file":         {contents: key + "\x1a", err: "U+001A"},
		"end of a C string":         {contents: key + "\x00", err: "U+0000"},
		"UTF-16LE with no mark":     {contents: wide + "\x00", err: "UTF-16"},
		"UTF-16BE with no mark":     {contents: "\x00" + wide, err: "UTF-16"},
		"half a UTF-16 character":   {contents: "\xff\xfe" + wide, err: "not valid Unicode"},
	} {
		got, err := readKey(t, t.TempDir(), c.contents)
		if got != c.want || (err == nil) != (c.err == "") || err != nil && (!strings.Contains(err.Error(), c.err) || strings.Contains(err.Error(), key)) {
			t.Errorf("%s: got %q, %v; want %q, %q", name, got, err, c.want, c.err)
		}
	}
}

func TestKeysOfRandomBytesStillWork(t *testing.T) {
	dir, random, key := t.TempDir(), rand.NewChaCha8([32]byte{}), make([]byte, 32)
	for range 300 {
		random.Read(key)
		if got, err := readKey(t, dir, string(key)); err != nil || got != string(bytes.Trim(key, " \t\r\n")) {
			t.Fatalf("%x: got %x, %v", key, got, err)
		}
	}
}
