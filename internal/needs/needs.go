// Package needs is for tests that use a program which does not come with Go.
package needs

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Program returns the path of the first of names that is on PATH. If none is,
// it skips the test, or fails it when CI=true, so that CI never passes by
// skipping. The message names debianPackage as the remedy.
func Program(t testing.TB, debianPackage string, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	message := "needs " + strings.Join(names, " or ") + " on PATH (Debian: apt-get install " + debianPackage + ")"
	if os.Getenv("CI") == "true" {
		t.Fatal(message)
	} else {
		t.Skip(message)
	}
	return ""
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
