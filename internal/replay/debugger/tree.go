package debugger

import (
	"cmp"
	"strings"

	"github.com/lockstep/lockstep/internal/world/inspect"
)

const (
	pageSize   = 50 // children that are listed at a time
	maxMatches = 100
	maxRows    = 5000
	closed     = -1
)

type treeQuery struct {
	// Open has, by a row's key, the first child to list, or closed.
	Open   map[string]int
	Entity string // is listed first
	Search string
	Across bool // mark what differs from the other side, not from the moment before
	Marked bool // list only what is marked
}

// row is one line of the tree, or with More a way to other children of its parent.
type row struct {
	Key     string `json:"key"` // the path, after the name of its section
	Path    string `json:"path"`
	Name    string `json:"name"`
	Depth   int    `json:"depth"`
	Text    string `json:"text"`
	Other   string `json:"other,omitempty"` // the value that Text is marked against
	Marked  bool   `json:"marked,omitempty"`
	Link    bool   `json:"link,omitempty"` // Text is an entity
	Parent  bool   `json:"parent,omitempty"`
	Open    bool   `json:"open,omitempty"`
	More    *int   `json:"more,omitempty"`
	Section string `json:"section"`
}

// The sections of the tree.
const (
	ofEntity = "entity"
	ofSearch = "search"
	ofWorld  = "world"
)

type lister struct {
	*treeQuery
	watched *watched
	section string
	rows    []row
}

// listTree returns the rows that are in sight, so its cost follows from what is open.
func listTree(q *treeQuery, watched *watched, other, world *inspect.World) []row {
	l := lister{treeQuery: q, watched: watched}
	top := func(path string) {
		if p, err := world.Path(path); err == nil {
			l.add(p.String(), p.String(), 0, p.Find(other), p.Find(world))
		}
	}
	if strings.TrimSpace(q.Search) != "" {
		l.section = ofSearch
		for _, path := range world.Search(q.Search, maxMatches) {
			top(path)
		}
		return l.rows
	}
	l.section = ofEntity
	top(cmp.Or(watched.Entity, q.Entity))
	l.section = ofWorld
	l.children("", 0, 0, other.Root(), world.Root())
	return l.rows
}

func (l *lister) add(path, name string, depth int, other, it inspect.Item) {
	r := row{
		Key: l.section + " " + path, Section: l.section, Path: path, Name: name, Depth: depth, Text: it.Text(),
		Marked: !inspect.Equal(other, it), Link: it.Entity() != 0, Parent: it.Len()+other.Len() > 0,
	}
	if strings.Contains(path, "[*]") {
		r.Text = "in every row"
	}
	if r.Marked && (it.IsScalar() || !it.Exists() || !other.Exists()) {
		r.Other = other.Text()
	}
	first, chosen := l.Open[r.Key]
	r.Open = r.Parent && (chosen && first != closed || !chosen && l.opens(path, depth))
	l.rows = append(l.rows, r)
	if r.Open {
		l.children(path, depth+1, first, other, it)
	}
}

// opens reports whether a row is open until the user closes it: an entity with its rows,
// and the way to the watched place.
func (l *lister) opens(path string, depth int) bool {
	if l.section == ofEntity && depth < 2 {
		return true
	}
	inEntity := l.watched.Entity != ""
	return path != l.watched.Path && inspect.Within(l.watched.Path, path) && inEntity == (l.section == ofEntity)
}

func (l *lister) children(path string, depth, first int, other, it inspect.Item) {
	more := func(name string, from int) {
		l.rows = append(l.rows, row{Key: l.section + " " + path, Section: l.section, Name: name, Depth: depth, More: &from})
	}
	if first > 0 {
		more("Earlier rows", max(first-pageSize, 0))
	}
	size := pageSize
	if it.Len() > 0 && it.Step(it.Len() - 1)[0] != '[' { // fields are never paged
		size = maxRows
	}
	n := 0
	for p := range inspect.Pairs(other, it) {
		a, b := other.Child(p.A), it.Child(p.B)
		if l.Marked && l.section == ofWorld && inspect.Equal(a, b) {
			continue
		}
		if n-first == size || len(l.rows) >= maxRows {
			more("Later rows", n)
			return
		}
		if n >= first {
			step := p.Step(other, it)
			name := strings.TrimPrefix(step, ".")
			if l.section == ofEntity && depth == 1 {
				name = name[:strings.LastIndexByte(name, '[')]
			}
			l.add(inspect.Join(path, step), name, depth, a, b)
		}
		n++
	}
}
