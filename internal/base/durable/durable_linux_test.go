package durable

import (
	"errors"
	"io"
	"os"
	"path/filepath"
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

func TestReplaceKeepsALinkAndAPrivateFilePrivate(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	write := func(w io.Writer) error {
		_, err := io.WriteString(w, "new")
		return err
	}
	if err := errors.Join(os.WriteFile(file, []byte("old"), 0o600), os.Symlink(file, link), Replace(link, write)); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(file)
	if info, err := os.Stat(file); err != nil || info.Mode() != 0o600 || string(got) != "new" {
		t.Errorf("the file holds %q, and is %v: %v", got, info, err)
	}
	pipe := filepath.Join(dir, "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	if Replace(pipe, write) == nil {
		t.Error("a pipe was replaced")
	}
}
