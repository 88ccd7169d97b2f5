package terminal

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/lockstep/lockstep/view"
)

// The smallest screen on which a scene is drawn.
const minWidth, minHeight = 40, 10

type span struct {
	text   string
	colour colour
}

type line []span

func (l line) width() (cells int) {
	for _, s := range l {
		cells += utf8.RuneCountInString(s.text)
	}
	return cells
}

func (l *line) add(c colour, format string, args ...any) {
	*l = append(*l, span{fmt.Sprintf(format, args...), c})
}

// hints returns a line of keys, each followed by what it does.
func hints(pairs ...string) (l line) {
	for i := 0; i < len(pairs); i += 2 {
		l.add(bright, "  %s", pairs[i])
		l.add(dim, " %s", pairs[i+1])
	}
	return l
}

func (c *canvas) write(x, y int, l line) {
	for _, s := range l {
		for _, r := range s.text {
			c.put(x, y, cell{r, s.colour, words})
			x++
		}
	}
}

// row replaces a whole row by the first of the lines that fits, or else the last.
func (c *canvas) row(y int, lines ...line) {
	clear(c.cells[y*c.width:][:c.width])
	for len(lines) > 1 && lines[0].width() > c.width {
		lines = lines[1:]
	}
	c.centre(y, lines[0])
}

func (c *canvas) centre(y int, l line) { c.write(max(c.width-l.width(), 0)/2, y, l) }

// label centres ASCII text on a dot, or some rows below it.
func (c *canvas) label(at view.Vector2, rows int, text string, colour colour, layer layer) {
	for i, r := range text {
		c.put(int(at.X/dotsAcross)-len(text)/2+i, int(at.Y/dotsDown)+rows, cell{r, colour, layer})
	}
}

// panel puts paragraphs in a frame in the middle of the screen.
func (c *canvas) panel(frame colour, paragraphs ...string) {
	var rows []string
	var width int
	for _, p := range paragraphs {
		for _, row := range wrap(p, c.width-4) {
			rows, width = append(rows, row), max(width, utf8.RuneCountInString(row))
		}
	}
	top, rule := max(c.height-len(rows)-2, 0)/2, strings.Repeat("─", width+2)
	c.centre(top, line{{"╭" + rule + "╮", frame}})
	for i, row := range rows {
		c.centre(top+1+i, line{{"│ ", frame}, {fmt.Sprintf("%-*s", width, row), normal}, {" │", frame}})
	}
	c.centre(top+1+len(rows), line{{"╰" + rule + "╯", frame}})
}

// wrap breaks text at spaces where it can.
func wrap(text string, width int) (rows []string) {
	rest := []rune(text)
	for len(rest) > width {
		end := width
		for end > 0 && rest[end] != ' ' {
			end--
		}
		if end == 0 {
			rows, rest = append(rows, string(rest[:width])), rest[width:]
		} else {
			rows, rest = append(rows, string(rest[:end])), rest[end+1:]
		}
	}
	return append(rows, string(rest))
}
