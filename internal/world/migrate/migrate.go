// Package migrate turns a snapshot of one World type into a snapshot of another,
// by field name. It works on schemas and canonical bytes, which may come from
// anyone. Its result is only well formed: decoding it checks the rest, as for any
// other snapshot. docs/saves.md has the rules.
package migrate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/form"
	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/internal/world/schema"
)

// Source is a saved world. It is not safe for concurrent use.
//
// sim.SavedWorld is defined as this type, so it must have no exported field.
type Source struct {
	root     *schema.Node
	body     []byte
	checksum uint64
	read     map[*schema.Node]bool // what Read has handed out
}

// Open checks that a snapshot has the shape root, and keeps both.
func Open(root *schema.Node, snapshot []byte) (*Source, error) {
	w, err := inspect.Read(root, snapshot)
	if err != nil {
		return nil, err
	}
	return &Source{root, schema.Body(snapshot), w.Checksum(), map[*schema.Node]bool{}}, nil
}

// Checksum returns the checksum of the world as it was saved.
func (s *Source) Checksum() uint64 { return s.checksum }

// Size returns the size of the saved snapshot.
func (s *Source) Size() int { return len(s.body) + schema.Overhead }

// Convert returns the world as a snapshot of the shape to. A field that no rule
// covers is zero in it, and unsettled reports those whose saved values have not
// been read since.
func (s *Source) Convert(to *schema.Node) (snapshot []byte, unsettled func() error, err error) {
	var p pairing
	m := p.pair(s.root, to, rootName(to))
	p.suspectMoves()
	snapshot, err = s.write(m)
	return snapshot, func() error { return refuse(p.refusals, s.read) }, err
}

// Read returns a part of the world, as a snapshot of the shape to. Each field of
// that must be covered by a rule.
func (s *Source) Read(to *schema.Node) ([]byte, error) {
	if s == nil || s.root == nil {
		return nil, errors.New("there is no saved world; use the one that Game.Upgrade is handed")
	}
	var p pairing
	m := p.pair(s.root, to, rootName(to))
	if err := refuse(p.refusals, nil); err != nil {
		return nil, err
	}
	snapshot, err := s.write(m)
	if err != nil {
		return nil, err
	}
	for _, n := range p.paired {
		s.read[n] = true
	}
	return snapshot, nil
}

// Rows that were small or empty may be large today. This bounds what they grow
// to, so that a small save cannot ask for much memory.
const (
	freeGrowth = 8 << 20
	maxGrowth  = 64
)

func (s *Source) write(m *mapping) ([]byte, error) {
	w := writer{limit: min(int64(m.to.Size)+freeGrowth+maxGrowth*int64(s.Size()), match.MaxSnapshotSize)}
	w.out = schema.AppendHeader(make([]byte, 0, s.Size()), m.to.Fingerprint())
	w.value(m, s.body)
	if w.err != nil {
		return nil, w.err
	}
	return schema.AppendTrailer(w.out), nil
}

func rootName(n *schema.Node) string {
	if n.Name == "" || form.Of(n) != form.None {
		return "World"
	}
	return n.Name
}

// refusal is a saved field that no rule covers.
type refusal struct {
	saved *schema.Node
	why   func() string // a schema may have many thousands, and few are shown
}

const refusalsShown = 8

// refuse returns the refusals of the fields that were not read, a line for each.
func refuse(all []refusal, read map[*schema.Node]bool) error {
	var lines []string
	count := 0
	for _, r := range all {
		if read[r.saved] {
			continue
		}
		count++
		if count <= refusalsShown {
			lines = append(lines, r.why())
		}
	}
	if count == 0 {
		return nil
	}
	if count > refusalsShown {
		lines = append(lines, fmt.Sprintf("and %d more", count-refusalsShown))
	}
	return errors.New(strings.Join(lines, "\n"))
}
