package webdemo

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

func TestSourceIsFoundOrExplained(t *testing.T) {
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	gone := t.TempDir()
	if got, err := findSource(t.Context(), gone); err != nil || filepath.Base(got) != filepath.Base(root) {
		t.Errorf("in a checkout: %q, %v", got, err)
	}
	t.Chdir(gone)
	if got, err := findSource(t.Context(), root); err != nil || got != root {
		t.Errorf("outside the checkout that built the program: %q, %v", got, err)
	}
	if _, err := findSource(t.Context(), gone); err == nil || !strings.Contains(err.Error(), "go run "+module+"/cmd/client@latest web") {
		t.Errorf("with no source: %v", err)
	}
	t.Setenv("PATH", gone)
	if _, err := Build(t.Context()); err == nil || !strings.Contains(err.Error(), "no go command") {
		t.Errorf("without Go: %v", err)
	}
}

func TestOnlyThePageIsServed(t *testing.T) {
	l, err := Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	d, err := Start(t.Context(), l, Page{"index.html": []byte("the page"), "arena.wasm": []byte("the code")}, Config{Bots: 1})
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"":           "200 OK text/html; charset=utf-8 the page",
		"arena.wasm": "200 OK application/wasm the code",
		"server.txt": "200 OK text/plain; charset=utf-8 " + d.Host.Server.URL() + "/cert=",
		"webdemo.go": "404",
	} {
		response, err := http.Get(d.URL() + path)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if got := response.Status + " " + response.Header.Get("Content-Type") + " " + string(body); !strings.HasPrefix(got, want) {
			t.Errorf("/%s: %q, want %q", path, got, want)
		}
	}
	if _, err := d.Close(); err != nil {
		t.Error(err)
	}
}
