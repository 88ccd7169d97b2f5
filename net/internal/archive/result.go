package archive

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lockstep/lockstep/internal/base/durable"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// SaveResult writes a match's result beside its replay, or in dir under the
// match's id if there is no replay. The file appears whole or not at all, so a
// program may collect them while the server runs.
func SaveResult(dir, replay, id string, body []byte) (path string, err error) {
	path = cmp.Or(strings.TrimSuffix(replay, filepath.Ext(replay)), filepath.Join(dir, id)) + ".result.json"
	f, err := replayfile.CreateNew(path + ".tmp")
	if err != nil {
		return "", fmt.Errorf("recording: %w", err)
	}
	_, err = f.Write(body)
	if err = cmp.Or(err, durable.Close(f)); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		os.Remove(f.Name())
		return "", fmt.Errorf("recording: %w", err)
	}
	return path, nil
}
