//go:build crossarch

package crossarch_test

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/replay/bisect"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/internal/tool/needs"
)

func TestBisectAcrossArchitectures(t *testing.T) {
	if runtime.GOARCH != "amd64" || runtime.GOOS != "linux" {
		t.Skip("needs Linux on amd64")
	}
	qemu, dir := needs.Qemu(t, "aarch64"), t.TempDir()
	tool := func(arch string) string {
		path := filepath.Join(dir, arch)
		cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./testdata/tool")
		cmd.Env = append(cmd.Environ(), "GOARCH="+arch, "GOAMD64=v1", "CGO_ENABLED=0")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return path
	}
	native, replay := tool("amd64"), filepath.Join(dir, "match.replay")
	rt.Check(t, exec.Command(native, "record", replay).Run())
	for command, want := range map[string][]string{
		tool("386"):                {"tick 43 ", `part in "earn"`, "linux/386", "may or may not", "1 difference ", "Gold: 2150000000 != -2144967296"},
		qemu + " " + tool("arm64"): {"tick 20 ", `part in "drift"`, "linux/arm64", "1 difference ", "Drift: 0 != 1"},
	} {
		result, err := bisect.Job{Replay: replay, Builds: [2]bisect.Build{bisect.Shell(native), bisect.Shell(command)}, Patience: time.Minute}.Run(t.Context())
		rt.Check(t, err)
		rt.Contains(t, result.Text(), append(want, "The recording agrees with build A.")...)
	}
}
