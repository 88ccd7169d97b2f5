//go:build crossarch

package crossarch_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Checking types finds a constant too large for a 32-bit int, or a call that
// one system lacks, without the cost of compiling every dependency again.
func TestAllCodeAndTestsTypeCheck(t *testing.T) {
	for _, platform := range []string{"windows/amd64", "darwin/arm64", "linux/386", "linux/arm", "linux/s390x"} {
		t.Run(platform, func(t *testing.T) {
			goos, goarch, _ := strings.Cut(platform, "/")
			loaded, err := packages.Load(&packages.Config{
				Context: t.Context(),
				Mode:    packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedTypesSizes | packages.NeedSyntax,
				Dir:     "../..",
				Env:     append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0"),
				Tests:   true,
			}, "./...")
			if err != nil || len(loaded) == 0 {
				t.Fatalf("loaded %d packages: %v", len(loaded), err)
			}
			for p := range packages.Postorder(loaded) {
				for _, err := range p.Errors {
					t.Error(err)
				}
			}
		})
	}
}
