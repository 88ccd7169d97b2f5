package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/lockstep/lockstep/net/client"
)

const help = `Type a line: name NAME, map lawn|bog|puddles, ready, start, say TEXT, again or quit.
An empty line takes a step. The second player on a machine puts 2 first: "2", "2 name Bo".`

// terminal is a screen that reads lines, and prints one whenever something changes.
type terminal struct {
	lines <-chan string
	out   io.Writer
	shown string
}

func newTerminal(in io.Reader, out io.Writer) *terminal {
	lines := make(chan string)
	go func() {
		for s := bufio.NewScanner(in); s.Scan(); {
			lines <- s.Text()
		}
		lines <- "quit"
	}()
	return &terminal{lines: lines, out: out}
}

func (t *terminal) Complain(err error) { fmt.Fprintln(t.out, err) }

func (t *terminal) Show(frame client.Frame[World], room client.Roster, mine []int) (inputs []Input, o order) {
	for _, e := range frame.Events {
		switch e.Kind {
		case client.Message:
			fmt.Fprintf(t.out, "lane %d says %q\n", e.Slot+1, e.Text)
		case client.Refused:
			fmt.Fprintln(t.out, e.Text)
		}
	}
	if picture := draw(frame, room); picture != t.shown {
		t.shown = picture
		fmt.Fprintln(t.out, picture)
	}
	inputs = make([]Input, len(mine))
	select {
	case line := <-t.lines:
		if o = parse(line); o.verb == "" && o.player < len(inputs) {
			inputs[o.player].Step = true
		}
	default:
	}
	return inputs, o
}

func parse(line string) (o order) {
	o.verb, o.text, _ = strings.Cut(strings.TrimSpace(line), " ")
	if n, err := strconv.Atoi(o.verb); err == nil && n > 0 {
		o.player = n - 1
		o.verb, o.text, _ = strings.Cut(o.text, " ")
	}
	return o
}

// draw quotes names, since they are other players' bytes.
func draw(frame client.Frame[World], room client.Roster) string {
	var b strings.Builder
	w := frame.Current
	if frame.Over && w != nil && w.Winner >= 0 {
		return fmt.Sprintf("%q wins. Type again or quit.", w.name(int(w.Winner)))
	} else if frame.Over {
		return "The race was called off."
	}
	fmt.Fprintf(&b, "%s on %q:", cmp.Or(room.Phase, client.InLobby), cmp.Or(string(room.Settings), "lawn"))
	for slot, seat := range room.Seats[:min(len(room.Seats), lanes)] {
		switch {
		case seat.State == client.Free:
		case w != nil:
			fmt.Fprintf(&b, "  %q %s>", w.name(slot), strings.Repeat("=", int(w.Places[slot])))
		case seat.Ready:
			fmt.Fprintf(&b, "  %q (ready)", nameOf(seat.Profile))
		default:
			fmt.Fprintf(&b, "  %q", nameOf(seat.Profile))
		}
	}
	return b.String()
}
