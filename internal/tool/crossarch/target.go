// Package crossarch runs a module's tests on processors that differ in the ways
// that break determinism: word size, byte order and floating point. The tests
// hold the expected values; when a golden replay fails, it bisects two targets.
package crossarch

import (
	"fmt"
	"slices"
	"strings"
)

// A Target is one GOARCH.
type Target struct {
	Arch string
	qemu string // the processor's name in qemu-user
}

var targets = []Target{
	{"amd64", "x86_64"},
	{"386", "i386"},
	{"wasm", ""},
	{"arm64", "aarch64"},
	{"arm", "arm"},
	{"riscv64", "riscv64"},
	{"s390x", "s390x"},
}

// Names returns the names of all targets.
func Names() []string {
	var names []string
	for _, t := range targets {
		names = append(names, t.Arch)
	}
	return names
}

// Select returns the named targets, each once.
func Select(names []string) ([]Target, error) {
	var list []Target
	for _, name := range names {
		i := slices.Index(Names(), strings.TrimSpace(name))
		if i < 0 {
			return nil, fmt.Errorf("unknown target %q; the targets are %s", name, strings.Join(Names(), ", "))
		}
		if !slices.Contains(list, targets[i]) {
			list = append(list, targets[i])
		}
	}
	if len(list) == 0 {
		return nil, fmt.Errorf("no target given; the targets are %s", strings.Join(Names(), ", "))
	}
	return list, nil
}

// A host is the machine that the tests run on.
type host struct {
	os, arch string
	self     string // this program, which runs wasm
	lookPath func(string) (string, error)
}

// A runner is one way to run a target's binaries.
type runner struct {
	name    string
	goos    string
	command []string // what goes before the binary
}

// runners returns the ways to try for t, best first, and what to do if none works.
func (h host) runners(t Target) (list []runner, remedy string) {
	if t.Arch == "wasm" {
		return []runner{{"wazero", "wasip1", []string{h.self, wasmArgument}}}, ""
	}
	if t.Arch == h.arch || t.Arch == "386" && h.arch == "amd64" && h.os != "darwin" {
		list = append(list, runner{name: "native", goos: h.os})
	}
	if h.os != "linux" {
		return list, "needs qemu-user, which runs only on Linux: use a container or CI"
	}
	name := "qemu-" + t.qemu
	for _, program := range []string{name, name + "-static"} {
		if path, err := h.lookPath(program); err == nil {
			return append(list, runner{name, "linux", []string{path}}), name + " cannot run its binaries: reinstall qemu-user"
		}
	}
	return list, name + " is not on PATH: install qemu-user (apt-get install qemu-user)"
}

// execFlag quotes a command as the go command's -exec flag wants it.
func execFlag(command []string) string {
	var words []string
	for _, word := range command {
		quote := `'`
		if strings.Contains(word, quote) {
			quote = `"`
		}
		words = append(words, quote+word+quote)
	}
	return "-exec=" + strings.Join(words, " ")
}
