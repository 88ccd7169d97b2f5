package vet

import (
	"slices"
)

// A summary is one package's part of the graph. Fields are exported for gob.
type summary struct {
	Package  string
	Nodes    []*node
	Reported []string // ids of the findings that go vet printed for this package

	Library     bool  // it is in a module that the game's module requires
	Assignments []use // to package variables
	Callers     []caller
}

// A node is a function, or a value that may hold functions. Reaching a node
// means that the simulation may run the function, or call what the value holds.
// Several packages may contribute nodes with one key.
type node struct {
	Key    string
	Kind   kind
	Name   string // for trails; of a dispatch, the method
	Edges  []string
	Faults []fault
	Reads  []use // of package variables

	Guard   string     // guarded: the key that must be reached too
	Func    string     // call: the callee; argument: the function that receives it; bound: the one that makes it
	Index   int        // argument: 0 is the receiver, 1 the first parameter
	Args    [][]string // call: the values passed, indexed likewise
	Methods []string   // namedType, dispatch: the names of the method set
	Bodies  []string   // namedType: the key of each of Methods
}

type kind uint8

const (
	global    kind = iota // a package's variable or constant, or a field that is read
	function              // a declared function
	local                 // a variable, literal or result that belongs to one call of a function
	guarded               // what a struct holds in one field; it counts only if that field is read
	call                  // Edges, as seen from one call of Func
	argument              // what callers pass; Edges has all of them
	namedType             // a type that may sit in an interface
	dispatch              // a call of an interface's method
	bound                 // a method value; Edges count only if the simulation does not make it itself
)

// A fault becomes a finding when its node is reached.
type fault struct {
	Finding  Finding
	IfWrites string // if set: only if this key leads to written
	Unless   string // if set: only if this key is not reached
}

// Keys that all packages share.
const (
	always  = "always"  // faults that need no game
	written = "written" // the end of every chain of writes through parameters
)

// entries are the fields of sim.Game that hold simulation code.
var entries = []string{"Init", "Step", "Over"}

func entryKey(field string) string { return "entry " + field }

// A frame says through which calls the walk came to a local node, so that a
// helper used by both simulation and drawing code does not mix their arguments.
type frame struct {
	call   *node
	parent *frame
}

// maxFrames is the number of frames in which one node is visited. Past it the
// arguments of all callers count, which keeps the walk linear in the graph.
const maxFrames = 64

// running is the frame of a function that the simulation runs. Its arguments
// need no following, since its callers have been reached and mention them.
var running = &frame{}

type visit struct {
	key   string
	frame *frame
}

type step struct {
	visit
	trail []string
}

type walk struct {
	nodes      map[string][]*node
	visits     map[string]int // by key
	seen       map[visit]bool
	trails     map[string][]string // by reached key
	order      []string            // the reached keys
	waiting    map[string][]step   // by guard
	types      []*node
	dispatches []*node
	bound      []*node
	queue      []step
}

// solve returns the findings of a program in order, and whether it has a game.
func solve(program []*summary) (findings []Finding, hasGame bool) {
	w := &walk{
		nodes: map[string][]*node{}, visits: map[string]int{}, seen: map[visit]bool{},
		trails: map[string][]string{}, waiting: map[string][]step{},
	}
	for _, s := range program {
		for _, n := range s.Nodes {
			w.nodes[n.Key] = append(w.nodes[n.Key], n)
		}
	}
	w.push([]string{always}, nil, nil)
	for _, field := range entries {
		hasGame = hasGame || w.nodes[entryKey(field)] != nil
		w.push([]string{entryKey(field)}, nil, []string{field})
	}
	w.drain()
	// Only now is it known which functions the simulation does not run.
	for _, n := range w.bound {
		if !w.reached(n.Func) {
			w.push(n.Edges, nil, w.trails[n.Key])
		}
	}
	w.drain()
	return w.findings(newAssignments(w, program)), hasGame
}

func (w *walk) drain() {
	for i := 0; i < len(w.queue); i++ {
		w.take(w.queue[i])
	}
	w.queue = nil
}

func (w *walk) push(keys []string, f *frame, trail []string) {
	for _, key := range keys {
		v := visit{key, f}
		if !w.seen[v] && w.visits[key] >= maxFrames {
			v.frame = nil
		}
		if !w.seen[v] {
			w.seen[v] = true
			w.visits[key]++
			w.queue = append(w.queue, step{v, trail})
		}
	}
}

func (w *walk) reached(key string) bool {
	_, ok := w.trails[key]
	return ok
}

func (w *walk) take(s step) {
	nodes, first := w.nodes[s.key], !w.reached(s.key)
	if !first && len(nodes) > 0 && (nodes[0].Kind == global || nodes[0].Kind == function) {
		return // frames mean nothing to these
	}
	if len(nodes) > 0 && nodes[0].Kind != dispatch && nodes[0].Name != "" {
		s.trail = append(slices.Clip(s.trail), nodes[0].Name)
	}
	if first {
		w.trails[s.key] = s.trail
		w.order = append(w.order, s.key)
		w.queue = append(w.queue, w.waiting[s.key]...)
	}
	for _, n := range nodes {
		switch n.Kind {
		case global:
			w.push(n.Edges, nil, s.trail)
		case function:
			w.push(n.Edges, running, s.trail)
		case local:
			w.push(n.Edges, s.frame, s.trail)
		case guarded:
			if w.reached(n.Guard) {
				w.push(n.Edges, s.frame, s.trail)
			} else {
				w.waiting[n.Guard] = append(w.waiting[n.Guard], s)
			}
		case call:
			w.push(n.Edges, &frame{n, s.frame}, s.trail)
		case argument:
			w.leave(n, s)
		case bound:
			w.bound = append(w.bound, n)
		case namedType:
			if first {
				w.types = append(w.types, n)
				for _, d := range w.dispatches {
					w.link(n, d)
				}
			}
		case dispatch:
			if first {
				w.dispatches = append(w.dispatches, n)
				for _, t := range w.types {
					w.link(t, n)
				}
			}
		}
	}
}

// leave follows a parameter back to what was passed for it.
func (w *walk) leave(arg *node, s step) {
	switch f := s.frame; {
	case f == running:
	case f != nil && f.call.Func == arg.Func:
		if arg.Index < len(f.call.Args) {
			w.push(f.call.Args[arg.Index], f.parent, s.trail)
		}
	default:
		w.push(arg.Edges, nil, s.trail)
	}
}

// link reaches the method that the dispatch d would call on the type t.
func (w *walk) link(t, d *node) {
	for _, name := range d.Methods {
		if !slices.Contains(t.Methods, name) {
			return
		}
	}
	if i := slices.Index(t.Methods, d.Name); i >= 0 {
		w.push(t.Bodies[i:i+1], nil, w.trails[d.Key])
	}
}

// writes reports whether key leads to written.
func (w *walk) writes(key string, seen map[string]bool) bool {
	if key == written || seen[key] {
		return key == written
	}
	seen[key] = true
	for _, n := range w.nodes[key] {
		for _, next := range n.Edges {
			if w.writes(next, seen) {
				return true
			}
		}
	}
	return false
}

func (w *walk) findings(assigned *assignments) []Finding {
	var list []Finding
	listed := map[string]bool{}
	for _, key := range w.order {
		for _, n := range w.nodes[key] {
			for _, f := range n.Faults {
				if listed[f.Finding.id()] || w.reached(f.Unless) || f.IfWrites != "" && !w.writes(f.IfWrites, map[string]bool{}) {
					continue
				}
				listed[f.Finding.id()] = true
				f.Finding.Trail = w.trails[key]
				list = append(list, f.Finding)
			}
			for _, read := range n.Reads {
				if f, ok := assigned.finding(read); ok && !listed[f.id()] {
					listed[f.id()], f.Trail = true, w.trails[key]
					list = append(list, f)
				}
			}
		}
	}
	slices.SortFunc(list, compareFindings)
	return list
}
