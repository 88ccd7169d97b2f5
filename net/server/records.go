package server

import (
	"errors"

	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// checkRecord checks the folder for records, and its limits.
func (c *Config) checkRecord() error {
	switch {
	case c.RecordMaxAge < 0 || c.RecordMaxSize < 0:
		return errors.New("a limit on the age or the size of records is negative")
	case c.Record != "":
		return replayfile.CheckDir(c.Record)
	case c.RecordMaxAge > 0 || c.RecordMaxSize > 0:
		return errors.New("a limit on records needs their folder (--record, Config.Record)")
	}
	return nil
}
