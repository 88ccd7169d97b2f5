package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// ledgerName is the folder, among the records, that says which of them a server wrote.
// Names cannot tell: a client's replay and a user's copy look the same.
const ledgerName = ".lockstep"

// orphanAfter is how long a file may be marked as open, with nobody renewing the
// mark, before its server counts as dead.
const orphanAfter = time.Hour

// ledger has an empty file, a mark, for each record. Its name is RECORD~STATE, where
// the state is "open" or the size and time that the record had when it was finished.
// That comes last, so that a search for records by their extension finds no mark.
// Every change is one rename or removal, so servers can share a ledger without a lock.
type ledger struct{ records string }

const openState = "open"

func finishedState(info fs.FileInfo) string {
	return fmt.Sprintf("%d-%d", info.Size(), info.ModTime().Unix())
}

func (l ledger) mark(state, name string) string {
	return filepath.Join(l.records, ledgerName, name+"~"+state)
}

// open marks a record as being written, or renews that mark.
func (l ledger) open(name string) error {
	if err := os.MkdirAll(filepath.Join(l.records, ledgerName), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(l.mark(openState, name), nil, 0o666); err != nil {
		return err
	}
	return os.Chtimes(l.mark(openState, name), time.Time{}, time.Now())
}

// finish marks a record as one that may be removed, for as long as it stays as it is.
func (l ledger) finish(name string) error {
	info, err := os.Lstat(filepath.Join(l.records, name))
	if err != nil {
		os.Remove(l.mark(openState, name))
		return ignoreGone(err) // the program has taken it
	}
	if err := l.open(name); err != nil {
		return err
	}
	return os.Rename(l.mark(openState, name), l.mark(finishedState(info), name))
}

// entry is a record that a server wrote.
type entry struct {
	fs.FileInfo
	mark string
	open bool
}

// read lists the records, and drops the marks of those that are gone or were changed.
func (l ledger) read() (entries []entry, err error) {
	marks, err := os.ReadDir(filepath.Join(l.records, ledgerName))
	for _, m := range marks {
		cut := strings.LastIndexByte(m.Name(), '~')
		if cut < 0 {
			continue
		}
		name, state := m.Name()[:cut], m.Name()[cut+1:]
		e := entry{mark: l.mark(state, name)}
		info, statErr := os.Lstat(filepath.Join(l.records, name))
		if ignoreGone(statErr) != nil {
			err = statErr
			continue
		}
		ours := statErr == nil && info.Mode().IsRegular()
		if ours && state == openState {
			renewed, err := m.Info()
			if err != nil {
				continue // it has just been finished
			}
			// Whatever was written long after its server's death is somebody else's.
			e.open = time.Since(renewed.ModTime()) < orphanAfter
			ours = e.open || info.ModTime().Sub(renewed.ModTime()) < 2*sweepEvery
		} else if ours {
			ours = state == finishedState(info)
		}
		if ours {
			e.FileInfo = info
			entries = append(entries, e)
		} else {
			os.Remove(e.mark)
		}
	}
	return entries, ignoreGone(err)
}

func (l ledger) remove(e entry) error {
	if err := ignoreGone(os.Remove(filepath.Join(l.records, e.Name()))); err != nil {
		return err
	}
	return ignoreGone(os.Remove(e.mark))
}

func ignoreGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
