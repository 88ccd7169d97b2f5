package archive

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/lockstep/lockstep/internal/base/durable"
)

// SaveResult writes a match's result beside its replay, or in dir under the
// match's id if there is no replay. The file appears whole or not at all, so a
// program may collect them while the server runs.
func SaveResult(dir, replay, id string, body []byte) (path string, err error) {
	path = cmp.Or(strings.TrimSuffix(replay, filepath.Ext(replay)), filepath.Join(dir, id)) + ".result.json"
	err = durable.Replace(path, func(w io.Writer) error {
		_, err := w.Write(body)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("recording: %w", err)
	}
	return path, nil
}
