package replayfile

import (
	"bytes"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
)

const (
	maxBisectionText  = 1024
	maxBisectionNotes = 16
)

// packBisection clips what is too long, since it only informs.
func packBisection(w *pack.Writer, b *match.Bisection) {
	w.Array(2)
	w.Array(len(b.Runs))
	for _, run := range b.Runs {
		w.Array(3)
		w.String(text.Clip(run.Name, maxBisectionText))
		w.String(text.Clip(run.System, maxBisectionText))
		w.Bytes(run.World)
	}
	notes := b.Notes[:min(len(b.Notes), maxBisectionNotes)]
	w.Array(len(notes))
	for _, note := range notes {
		w.String(text.Clip(note, maxBisectionText))
	}
}

// unpackBisection reads that of a report with so many sides.
func unpackBisection(r *pack.Reader, sides int) *match.Bisection {
	b := new(match.Bisection)
	if sides != len(b.Runs) {
		r.Failf("it is of %d sides, and the report has %d", len(b.Runs), sides)
	}
	r.Fields("bisection", 2)
	r.Fields("runs", len(b.Runs))
	for i := range b.Runs {
		r.Fields("run", 3)
		b.Runs[i] = match.Run{
			Name: r.String("name", maxBisectionText), System: r.String("system", maxBisectionText),
			World: bytes.Clone(r.Bytes("world", match.MaxSnapshotSize)),
		}
	}
	for n := r.Array("notes", maxBisectionNotes); n > 0; n-- {
		b.Notes = append(b.Notes, r.String("note", maxBisectionText))
	}
	return b
}
