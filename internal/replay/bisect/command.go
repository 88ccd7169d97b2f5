package bisect

import (
	"bytes"
	"context"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/lockstep/lockstep/internal/base/text"
)

// Build is a way to start a game's replay tool.
type Build struct {
	Name    string // for messages and the report
	Command func(ctx context.Context, args ...string) *exec.Cmd
}

// Shell returns the build that a command line starts. The line is the system
// shell's to read, unless all of it is the path of a program, which may have spaces.
func Shell(line string) Build {
	line = strings.TrimSpace(line)
	return Build{line, func(ctx context.Context, args ...string) *exec.Cmd {
		if path, err := exec.LookPath(line); err == nil {
			return exec.CommandContext(ctx, path, args...)
		}
		return shellCommand(ctx, line, args)
	}}
}

// command returns one that ends with ctx, whatever it has started.
func (b Build) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := b.Command(ctx, args...)
	cmd.WaitDelay = time.Second
	killWithChildren(cmd)
	return cmd
}

// tail keeps at least the last size bytes of what is written to it.
type tail struct {
	size int
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if len(t.data) > 2*t.size {
		t.data = append(t.data[:0], t.data[len(t.data)-t.size:]...)
	}
	return len(p), nil
}

// chatterSize holds the stacks that follow the cause of a crash.
const chatterSize = 256 << 10

// lastWords returns the line that best says why a program ended, after a colon, and
// whether it is the Go runtime's of a crash.
func (t *tail) lastWords() (words string, crash bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var last []byte
	for line := range bytes.Lines(t.data) {
		if line = bytes.TrimSpace(line); len(line) == 0 || crash {
			continue
		}
		last = line
		crash = bytes.Contains(line, []byte("panic: ")) || bytes.Contains(line, []byte("fatal error: "))
	}
	if last == nil {
		return "", false
	}
	return ": " + text.Clip(string(last), 300), crash
}
