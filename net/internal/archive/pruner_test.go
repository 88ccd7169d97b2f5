package archive

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// folder is a folder of records, and a server's pruner of it.
type folder struct {
	*Pruner
	t   *testing.T
	dir string
}

func newFolder(t *testing.T, dir string, maxAge time.Duration, maxSize int64) folder {
	return folder{NewPruner(dir, maxAge, maxSize, slog.New(slog.DiscardHandler)), t, dir}
}

func (f folder) date(path string, age time.Duration) {
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-age)); err != nil {
		f.t.Fatal(err)
	}
}

func (f folder) write(name string, size int, age time.Duration) (path string) {
	path = filepath.Join(f.dir, name)
	if err := os.WriteFile(path, make([]byte, size), 0o666); err != nil {
		f.t.Fatal(err)
	}
	f.date(path, age)
	return path
}

func (f folder) record(name string, size int, age time.Duration) {
	path := f.write(name, size, age)
	f.Hold(path)
	f.Release(path)
}

// want sweeps, and checks the names that are left and the number of marks.
func (f folder) want(names string, marks int) {
	f.t.Helper()
	f.sweep()
	var got []string
	files, _ := os.ReadDir(f.dir)
	for _, file := range files {
		if file.Name() != ledgerName {
			got = append(got, file.Name())
		}
	}
	if left, _ := os.ReadDir(filepath.Join(f.dir, ledgerName)); strings.Join(got, " ") != names || len(left) != marks {
		f.t.Errorf("got %v and %d marks, want [%s] and %d", got, len(left), names, marks)
	}
}

const day = 24 * time.Hour

func TestTheOldestGoUntilTheRestFit(t *testing.T) {
	f := newFolder(t, t.TempDir(), 0, 300)
	f.record("a", 100, 2*day)
	f.record("b", 100, 3*day)
	f.record("c", 100, day)
	f.write("theirs", 1000, 9*day)
	f.want("a b c theirs", 3)
	open := f.write("open", 1, 5*day)
	f.Hold(open)
	f.want("a c open theirs", 3)
	f.write("open", 1000, 5*day)
	f.want("open theirs", 1)
	f.Release(open)
	f.want("theirs", 0)
}

func TestOnlyWhatAServerWroteGrowsTooOld(t *testing.T) {
	before := newFolder(t, t.TempDir(), 30*day, 0)
	for _, name := range []string{"old", "edited", "replaced", "moved", "linked"} {
		before.record(name, 10, 9*day)
	}
	before.record("young", 10, day)
	before.write("edited", 11, 9*day)
	before.write("replaced", 10, 8*day)
	os.Rename(filepath.Join(before.dir, "moved"), filepath.Join(before.dir, "kept"))
	os.Remove(filepath.Join(before.dir, "linked"))
	os.Mkdir(filepath.Join(before.dir, "linked"), 0o777)
	before.Release(before.write("never-held", 10, 9*day))

	restarted := newFolder(t, before.dir, 7*day, 0)
	restarted.want("edited kept linked never-held replaced young", 1)
}

func TestAnotherServersOpenFileStaysUntilThatServerIsDead(t *testing.T) {
	other := newFolder(t, t.TempDir(), day, 0)
	f := newFolder(t, other.dir, day, 1)
	other.Hold(other.write("paused", 10, 3*day))
	other.Hold(other.write("reused", 10, 3*day))
	f.want("paused reused", 2)

	fallSilent := func() {
		f.date(f.ledger.mark(openState, "paused"), 3*day)
		f.date(f.ledger.mark(openState, "reused"), 3*day)
	}
	fallSilent()
	other.sweep()
	f.want("paused reused", 2)

	fallSilent()
	f.write("reused", 10, 2*day)
	f.want("reused", 0)
}

// A program may collect records from all below the folder, by their extension.
func TestNoMarkIsNamedLikeARecord(t *testing.T) {
	f := newFolder(t, t.TempDir(), day, 0)
	f.record("a~b.result.json", 10, 0)
	f.Hold(f.write("c.replay", 10, 0))
	f.want("a~b.result.json c.replay", 2)
	for _, pattern := range []string{"*.json", "*.replay"} {
		if found, _ := filepath.Glob(filepath.Join(f.dir, ledgerName, pattern)); len(found) > 0 {
			t.Errorf("%s finds %v", pattern, found)
		}
	}
}
