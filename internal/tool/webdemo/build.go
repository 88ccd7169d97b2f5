package webdemo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	module   = "github.com/lockstep/lockstep"
	arenaDir = "examples/browser"
)

// Page is the files of a game's page, by name.
type Page map[string][]byte

// Build compiles arena's page with the go command. It leaves nothing behind but
// what Go keeps in its caches.
func Build(ctx context.Context) (Page, error) { return build(ctx, arenaDir, "arena.wasm") }

// build compiles the program in dir, and adds the files of its folder static.
func build(ctx context.Context, dir, program string) (Page, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New("the page is built with Go, and no go command is on PATH; get it from https://go.dev/dl")
	}
	// This file is in a checkout or in the module cache, unless the program was
	// built with -trimpath or on another machine.
	_, self, _, _ := runtime.Caller(0)
	root, err := findSource(ctx, filepath.Join(self, "../../../.."))
	if err != nil {
		return nil, err
	}
	out, err := os.MkdirTemp("", "lockstep-web-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(out)

	wasm := filepath.Join(out, program)
	if _, err := goCommand(ctx, root, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", wasm, "./"+dir); err != nil {
		return nil, fmt.Errorf("cannot build the page: %w", err)
	}
	// The glue must be that of the compiler, which go.mod may have chosen.
	goroot, err := goCommand(ctx, root, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	paths := []string{wasm, filepath.Join(goroot, "lib", "wasm", "wasm_exec.js")}
	static := filepath.Join(root, dir, "static")
	files, err := os.ReadDir(static)
	if err != nil {
		return nil, fmt.Errorf("cannot build the page: %w", err)
	}
	for _, f := range files {
		// An editor may have left files of its own.
		if slices.Contains([]string{".html", ".css", ".js"}, filepath.Ext(f.Name())) && f.Type().IsRegular() {
			paths = append(paths, filepath.Join(static, f.Name()))
		}
	}
	page := Page{}
	for _, path := range paths {
		if page[filepath.Base(path)], err = os.ReadFile(path); err != nil {
			return nil, fmt.Errorf("cannot build the page: %w", err)
		}
	}
	return page, nil
}

// findSource returns the module's folder: builtIn if the page is still there,
// or else wherever the current folder's module has it.
func findSource(ctx context.Context, builtIn string) (string, error) {
	hasPage := func(root string) bool {
		_, err := os.Stat(filepath.Join(root, arenaDir, "main.go"))
		return err == nil && filepath.IsAbs(root)
	}
	if hasPage(builtIn) {
		return builtIn, nil
	}
	if root, err := goCommand(ctx, "", "list", "-m", "-f", "{{.Dir}}", module); err == nil && hasPage(root) {
		return root, nil
	}
	return "", fmt.Errorf("cannot find the page's source; run this in a checkout of %s, or as 'go run %[1]s/cmd/client@latest web'", module)
}

// goCommand runs go for a browser's platform, and returns what it printed.
func goCommand(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", fmt.Errorf("go %s: %w: %s", args[0], err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
