//go:build !linux

package netns

import (
	"errors"
	"os"
)

func create() (*os.File, error) { return nil, errors.ErrUnsupported }

func enter(*os.File, func() error) error { return errors.ErrUnsupported }
