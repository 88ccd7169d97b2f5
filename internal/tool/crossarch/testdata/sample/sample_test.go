package sample

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestGoodSurroundings(t *testing.T) {
	if _, err := os.ReadFile("sample_test.go"); err != nil {
		t.Error(err)
	}
	if err := os.WriteFile(filepath.Join(t.TempDir(), "file"), nil, 0o600); err != nil {
		t.Error(err)
	}
	t.Run("arch", func(t *testing.T) {
		if want := os.Getenv("GOARCH"); runtime.GOARCH != want {
			t.Errorf("built for %s, not %s", runtime.GOARCH, want)
		}
	})
}

func TestGoodUnlessShort(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
}

func TestBad(t *testing.T) {
	t.Run("fine", func(t *testing.T) { t.Log("noise") })
	t.Run("long", func(t *testing.T) {
		for i := range 1000 {
			t.Log("line", i)
		}
		t.Error("the cause")
	})
}
