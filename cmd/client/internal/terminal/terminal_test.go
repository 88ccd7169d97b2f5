package terminal

import (
	"errors"
	"io"
	"log"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
)

// card is a scene that says its size.
type card struct{ onUpdate func() error }

func (card) press(key, time.Time)     {}
func (c card) update(time.Time) error { return c.onUpdate() }
func (card) help() []string           { return []string{"some help"} }
func (card) draw(c *canvas) {
	var l line
	l.add(normal, "%d by %d", c.width, c.height)
	c.row(0, l)
}

var quiet = card{func() error { return nil }}

func TestEveryExitRestoresTheScreen(t *testing.T) {
	for name, leave := range map[string]func(*rig){
		"q":        func(r *rig) { r.typeKeys("q") },
		"capitals": func(r *rig) { r.typeKeys("Q") },
		"Ctrl-C":   func(r *rig) { r.press(tcell.KeyCtrlC) },
		"Esc":      func(r *rig) { r.press(tcell.KeyEscape) },
		"signal":   func(r *rig) { r.cancel() },
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, "", quiet)
			r.see("80 by 25")
			leave(r)
			if err := r.end(); err != nil {
				t.Error(err)
			}
		})
	}
	t.Run("error", func(t *testing.T) {
		fault := errors.New("fault")
		if err := start(t, "", card{func() error { return fault }}).end(); err != fault {
			t.Errorf("got %v", err)
		}
	})
	t.Run("terminal gone", func(t *testing.T) {
		r := start(t, "", quiet)
		r.PostEvent(tcell.NewEventError(io.EOF))
		if err := r.end(); err == nil || !strings.Contains(err.Error(), "lost the terminal") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("panic", func(t *testing.T) {
		r := newRig(t, "")
		defer func() {
			if value := recover(); value != "fault" || !r.restored {
				t.Errorf("recovered %v; restored: %v", value, r.restored)
			}
		}()
		(&Terminal{screen: r}).Show(t.Context(), card{func() error { panic("fault") }})
	})
}

func TestTheLogWaitsForTheScreenToClose(t *testing.T) {
	var out strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&out)
	var early string
	start(t, "", card{func() error {
		log.Print("a warning")
		early = out.String()
		return io.EOF
	}}).end()
	if early != "" || !strings.Contains(out.String(), "a warning") || log.Writer() != &out {
		t.Errorf("the log had %q on the screen, and %q after", early, &out)
	}
}

func TestThePictureFollowsTheSize(t *testing.T) {
	r := start(t, "", quiet)
	r.resize(12, 2)
	r.see("^Too small: +\nneed 40x10 +\n$")
	r.resize(1, 1)
	r.see("^T\n$")
	r.resize(120, 40)
	r.see("^ +120 by 40 +\n( +\n){39}$")
}

// font is a scene that says which characters it may use.
type font struct{ card }

func (font) draw(c *canvas) {
	var l line
	l.add(normal, "plain: %v", c.plain)
	c.row(0, l)
}

func TestBrailleNeedsUTF8InAnySpelling(t *testing.T) {
	for charset, want := range map[string]string{
		"UTF-8": "false", "utf8": "false", "utf-8": "false", "UTF8": "false", "US-ASCII": "true", "ISO-8859-1": "true",
	} {
		t.Run(charset, func(t *testing.T) { start(t, charset, font{quiet}).see("plain: " + want) })
	}
}

func TestEscapeClosesTheHelpFirst(t *testing.T) {
	r := start(t, "", quiet)
	r.typeKeys("?")
	r.see("some help")
	r.press(tcell.KeyEscape)
	r.until("no help", func(screen string) bool { return !strings.Contains(screen, "some help") })
}
