package durable

import (
	"errors"
	"os"
	"syscall"
	"testing"
)

func TestFileThatCannotBeSyncedIsOnlyClosed(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if err := w.Sync(); !errors.Is(err, syscall.EINVAL) {
		t.Fatalf("syncing a pipe gives %v", err)
	}
	if err := Close(w); err != nil {
		t.Error(err)
	}
	if err := Close(w); !errors.Is(err, os.ErrClosed) {
		t.Errorf("a second Close gives %v", err)
	}
}
