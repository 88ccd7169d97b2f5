package replaycli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

// progress is a bar of the bytes read from some files.
type progress struct {
	out   io.Writer // nil unless it is a terminal
	files []fileProgress
}

type fileProgress struct {
	size int64
	read atomic.Int64
}

func newProgress(out io.Writer, paths []string) *progress {
	p := &progress{files: make([]fileProgress, len(paths))}
	if f, ok := out.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.out = out
	}
	for i, path := range paths {
		if stat, err := os.Stat(path); err == nil {
			p.files[i].size = stat.Size()
		}
	}
	return p
}

func (p *progress) line() string {
	const width = 24
	var read, size int64
	for i := range p.files {
		f := &p.files[i]
		read, size = read+min(f.read.Load(), f.size), size+f.size
	}
	size = max(size, 1)
	filled := int(read * width / size)
	return fmt.Sprintf("[%s%s] %3d%%", strings.Repeat("#", filled), strings.Repeat("-", width-filled), read*100/size)
}

// showUntil draws the bar until done is closed, and leaves the line blank.
func (p *progress) showUntil(done <-chan struct{}) {
	if p.out == nil {
		<-done
		return
	}
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		line := p.line()
		fmt.Fprint(p.out, "\r", line)
		select {
		case <-ticker.C:
		case <-done:
			fmt.Fprint(p.out, "\r", strings.Repeat(" ", len(line)), "\r")
			return
		}
	}
}
