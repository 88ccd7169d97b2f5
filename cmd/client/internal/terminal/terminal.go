// Package terminal shows arena in a text terminal: a live match, to play or to
// watch, or a replay. Joining, hosting and opening files are left to the caller.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"
	"unicode"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/term"
)

const frameTime = time.Second / 60

// Scene is what a [Terminal] shows: a [Live] or a [Replay].
type Scene interface {
	press(k key, at time.Time)
	update(now time.Time) error
	draw(c *canvas)
	help() []string
}

// Terminal is a screen that is not in use yet.
type Terminal struct {
	screen tcell.Screen
	plain  bool // its font may have nothing but ASCII
}

// Find returns the process's terminal without changing it, so that a caller can
// learn that there is none before it takes a slot in a match.
func Find() (*Terminal, error) {
	for _, f := range []struct {
		name string
		file *os.File
	}{{"input", os.Stdin}, {"output", os.Stdout}} {
		if !term.IsTerminal(int(f.file.Fd())) {
			return nil, fmt.Errorf("this command needs a terminal, but standard %s is not one; 'client demo' and 'client bot' run without", f.name)
		}
	}
	name := os.Getenv("TERM")
	screen, err := tcell.NewScreen()
	if err != nil {
		return nil, fmt.Errorf("cannot draw on a terminal of type %q; try TERM=xterm-256color: %w", name, err)
	}
	return &Terminal{screen: screen, plain: name == "linux"}, nil
}

// Show runs a scene until the user quits, ctx ends or the scene fails. Only the
// last is an error. The terminal is restored before Show returns or passes on a
// panic, and whatever the standard logger was given meanwhile is written then.
// For a panic on another goroutine, see [Guard].
func (t *Terminal) Show(ctx context.Context, scene Scene) error {
	held, out := new(heldLog), log.Writer()
	log.SetOutput(held)
	defer func() {
		log.SetOutput(out)
		out.Write(*held)
	}()
	tcell.SetEncodingFallback(tcell.EncodingFallbackASCII) // for a locale such as Latin-1
	if err := t.screen.Init(); err != nil {
		return fmt.Errorf("cannot use the terminal: %w", err)
	}
	events := make(chan tcell.Event, 64)
	go t.screen.ChannelEvents(events, nil)
	defer func() {
		t.screen.Fini()
		for range events { // closed by Fini
		}
	}()
	return t.loop(ctx, scene, events)
}

func (t *Terminal) loop(ctx context.Context, scene Scene, events <-chan tcell.Event) error {
	// The name is the locale's own spelling, such as "utf8".
	isUTF8 := tcell.GetEncoding(t.screen.CharacterSet()) == tcell.GetEncoding("UTF-8")
	c := &canvas{plain: t.plain || !isUTF8}
	frames := time.NewTicker(frameTime)
	defer frames.Stop()
	for helping := false; ; {
		select {
		case <-ctx.Done():
			return nil
		case event := <-events:
			switch event := event.(type) {
			case *tcell.EventError:
				return errors.New("lost the terminal: " + event.Error())
			case *tcell.EventResize:
				c.forget()
			case *tcell.EventKey:
				switch k := keyOf(event); {
				case k == 'q', k == special(tcell.KeyCtrlC), k == special(tcell.KeyEscape) && !helping:
					return nil
				case k == '?', k == 'h':
					helping = !helping
				case k == special(tcell.KeyCtrlL):
					t.screen.Sync()
				default:
					helping = false
					scene.press(k, event.When())
				}
			}
		case <-frames.C:
			if err := scene.update(time.Now()); err != nil {
				return err
			}
			c.clear(t.screen.Size())
			compose(c, scene, helping)
			c.show(t.screen)
		}
	}
}

func compose(c *canvas, scene Scene, helping bool) {
	if c.width < minWidth || c.height < minHeight {
		for y, text := range []string{"Too small:", fmt.Sprintf("need %dx%d", minWidth, minHeight), "q quits"} {
			c.write(0, y, line{{text, bright}})
		}
		return
	}
	scene.draw(c)
	if helping {
		c.panel(bright, scene.help()...)
	}
}

// key is a character in lower case, or a key that has none.
type key rune

func special(k tcell.Key) key { return -1 - key(k) }

func keyOf(event *tcell.EventKey) key {
	if event.Key() == tcell.KeyRune {
		return key(unicode.ToLower(event.Rune()))
	}
	return special(event.Key())
}

// heldLog keeps the first 64 KiB or so of a log. The logger serializes writes.
type heldLog []byte

func (h *heldLog) Write(entry []byte) (int, error) {
	if len(*h) < 64<<10 {
		*h = append(*h, entry...)
	}
	return len(entry), nil
}
