//go:build crossarch

package crossarch

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/tool/needs"
)

// These tests build the standard library for other targets, hence the tag.

func TestEveryTargetPassesAndFails(t *testing.T) {
	for _, target := range targets {
		t.Run(target.Arch, func(t *testing.T) {
			if target.qemu != "" {
				needs.Qemu(t, target.qemu)
			}
			r, err := Job{Packages: []string{"./testdata/sample"}}.On(t.Context(), target)
			if err != nil || r.Status != Failed || r.Passed != 2 || !strings.Contains(r.Output, "the cause") {
				t.Errorf("%v, %+v", err, r)
			}
		})
	}
}

// A host that takes itself for s390x is like a kernel that cannot run 386 programs.
func TestRefusedBinariesGoToQemu(t *testing.T) {
	if runtime.GOARCH == "s390x" {
		t.Skip("the binaries would run")
	}
	needs.Qemu(t, "s390x")
	job := Job{Packages: []string{"./testdata/sample"}, Run: "Good"}
	r, err := job.on(t.Context(), host{"linux", "s390x", "", exec.LookPath}, Target{"s390x", "s390x"})
	if err != nil || r.Status != Passed {
		t.Fatalf("%v, %+v", err, r)
	}
	if r.Runner == "native" {
		t.Skip("binfmt_misc runs the binaries")
	}
	r, err = job.on(t.Context(), host{"linux", "s390x", "", installed()}, Target{"s390x", "s390x"})
	if err != nil || r.Status != Skipped || !strings.Contains(r.Remedy, "install qemu-user") {
		t.Errorf("without qemu: %v, %+v", err, r)
	}
}
