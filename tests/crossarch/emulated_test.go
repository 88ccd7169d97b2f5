//go:build crossarch

package crossarch_test

import (
	"slices"
	"testing"

	"github.com/lockstep/lockstep/internal/tool/needs"
)

const (
	mathSine = "faulty.TestMathSine"
	wasmOnly = "faulty.TestWasmOnly"
)

func TestFaultyGamesFailWhereTheyShould(t *testing.T) {
	recordFaulty(t)
	for _, c := range []struct {
		arch, qemu string
		failing    []string
	}{
		{"amd64", "", nil},
		{"386", "", []string{sizeOfInt}},
		{"wasm", "", []string{wasmOnly}},
		{"arm", "arm", []string{sizeOfInt}},
		// These three fuse a multiplication and an addition, rounding once.
		{"arm64", "aarch64", []string{mathSine}},
		{"riscv64", "riscv64", []string{mathSine}},
		{"s390x", "s390x", []string{mathSine}},
	} {
		t.Run(c.arch, func(t *testing.T) {
			if c.qemu != "" {
				needs.Qemu(t, c.qemu)
			}
			r := playFaulty(t, c.arch)
			if !slices.Equal(r.Failures, c.failing) {
				t.Errorf("failed: %v, want %v\n%s", r.Failures, c.failing, r.Output)
			}
			for _, game := range c.failing {
				wantMismatch(t, r, game)
			}
			wantDesyncs(t, r)
		})
	}
}
