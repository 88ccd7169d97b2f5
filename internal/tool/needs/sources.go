package needs

import (
	"io/fs"
	"path/filepath"
	"testing"
)

// Sources is for a test that has the go command read the tree at root. It makes
// go test run it again after any change there: a result is cached until something
// changes that the test's own process has opened.
func Sources(t testing.TB, root string) {
	t.Helper()
	err := filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
