// Package needs is for tests that run other programs, above all those that do
// not come with Go.
package needs

import (
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"
)

// Program returns the path of the first of names that is on PATH. If none is,
// it skips the test, or fails it when CI=true, so that CI never passes by
// skipping. The message names debianPackage as the remedy.
func Program(t testing.TB, debianPackage string, names ...string) string {
	t.Helper()
	return find(t, "Debian: apt-get install "+debianPackage, names...)
}

// Tool is like [Program] for a command that go install builds from a package.
func Tool(t testing.TB, pkg string) string {
	t.Helper()
	return find(t, "go install "+pkg+"@latest", path.Base(pkg))
}

func find(t testing.TB, remedy string, names ...string) string {
	t.Helper()
	for _, name := range names {
		if found, err := exec.LookPath(name); err == nil {
			return found
		}
	}
	Missing(t, "needs "+strings.Join(names, " or ")+" on PATH ("+remedy+")")
	return ""
}

// Missing skips the test for want of something, or fails it when CI=true.
func Missing(t testing.TB, message string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(message)
	} else {
		t.Skip(message)
	}
}

// Qemu returns the path of qemu-user for a processor such as "aarch64".
func Qemu(t testing.TB, processor string) string {
	t.Helper()
	return Program(t, "qemu-user", "qemu-"+processor, "qemu-"+processor+"-static")
}

// Chromium returns the path of Chromium or Chrome.
func Chromium(t testing.TB) string {
	t.Helper()
	return Program(t, "chromium", "chromium", "chromium-browser", "google-chrome", "chrome")
}
