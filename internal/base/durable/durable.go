// Package durable puts finished files on the disk.
package durable

import (
	"cmp"
	"errors"
	"os"
	"syscall"
)

// Close syncs f and closes it. A file system that cannot sync is no reason to
// fail; some network and shared folders say so with EINVAL.
func Close(f *os.File) error {
	err := f.Sync()
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		err = nil
	}
	return cmp.Or(err, f.Close())
}
