package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/lockstep/lockstep/cmd/client/internal/terminal"
	"github.com/lockstep/lockstep/internal/tool/bots"
)

// showProgress shows a bot's tick, or its join, until done is closed: on a terminal
// in one line that it then erases, and elsewhere in a line every few seconds. A total
// of 0 is unknown.
func showProgress(out io.Writer, done <-chan struct{}, bot *bots.Bot, total int64) {
	file, ok := out.(*os.File)
	inPlace := ok && term.IsTerminal(int(file.Fd()))
	every, format := 2*time.Second, "%s\n"
	if inPlace {
		every, format = 100*time.Millisecond, "\r%-60s"
		defer fmt.Fprintf(out, "\r%60s\r", "")
	}
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for shown := ""; ; {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		line := progressLine(bot.Tick(), total)
		if p := bot.Progress(); p.Stage != "" {
			line = "joining: " + terminal.Joining(p)
		}
		if line != shown {
			shown = line
			fmt.Fprintf(out, format, line)
		}
	}
}

func progressLine(tick, total int64) string {
	const width = 30
	switch {
	case tick == 0:
		return "waiting for the match to start"
	case total == 0:
		return fmt.Sprintf("tick %d", tick)
	}
	tick = min(tick, total) // a client predicts past the end
	filled := int(width * tick / total)
	return fmt.Sprintf("[%s%s] tick %d of %d", strings.Repeat("#", filled), strings.Repeat(".", width-filled), tick, total)
}
