package transform

import (
	"slices"

	"github.com/lockstep/lockstep/internal/numeric/kernel"
)

// Values of node.parent that are not rows. None also ends a list of siblings.
const (
	none    = -1
	missing = -2 // the row names a parent that has no transform
)

// node is the place of one row in the forest.
type node struct {
	parent            int32
	child, prev, next int32 // the first child, and the siblings on either side
	level, place      int32 // the row is levels[level][place]; level is none for a new row
	marked            bool
}

// forest is the hierarchy in terms of row numbers. An edit costs at most the
// size of the subtree that it moves.
type forest struct {
	nodes   []node
	levels  [][]kernel.Job // by distance from the root, so the jobs of a level are independent
	orphans int32          // the first of the rows whose parent is missing
	moves   int            // edits of levels since they were last in row order

	marked []int32 // rows that wait for settle or plan
	queue  []int32
	jobs   []kernel.Job
	ends   []int32
	work   [][]kernel.Job
}

// grow adds roots until there are n rows. They wait for settle.
func (f *forest) grow(n int) {
	if more := n - len(f.nodes); more > 0 {
		f.nodes, f.marked = slices.Grow(f.nodes, more), slices.Grow(f.marked, more)
	}
	for len(f.nodes) < n {
		f.nodes = append(f.nodes, node{parent: none, child: none, level: none})
		f.mark(int32(len(f.nodes) - 1))
	}
}

// shrink drops the rows from n on, none of which may have a parent or a child.
func (f *forest) shrink(n int) {
	for row := n; row < len(f.nodes); row++ {
		f.unplace(&f.nodes[row])
	}
	f.nodes = f.nodes[:n]
	f.marked = slices.DeleteFunc(f.marked, func(row int32) bool { return int(row) >= n })
}

// head returns the start of the list that holds the children of parent.
func (f *forest) head(parent int32) *int32 {
	if parent == missing {
		return &f.orphans
	}
	return &f.nodes[parent].child
}

// link gives row another parent. If that changes its level, as some link on
// every cycle must, the row waits for settle.
func (f *forest) link(row, parent int32) {
	n := &f.nodes[row]
	if n.parent != none {
		if n.prev == none {
			*f.head(n.parent) = n.next
		} else {
			f.nodes[n.prev].next = n.next
		}
		if n.next != none {
			f.nodes[n.next].prev = n.prev
		}
	}
	n.parent = parent
	if parent != none {
		head := f.head(parent)
		n.prev, n.next = none, *head
		if n.next != none {
			f.nodes[n.next].prev = row
		}
		*head = row
	}
	if n.level != none && n.level == f.levelBelow(parent) {
		f.levels[n.level][n.place].Parent = parent
	} else {
		f.mark(row)
	}
}

func (f *forest) levelBelow(parent int32) int32 {
	if parent < 0 {
		return 0
	}
	return f.nodes[parent].level + 1
}

func (f *forest) mark(row int32) {
	if n := &f.nodes[row]; !n.marked {
		n.marked = true
		f.marked = append(f.marked, row)
	}
}

func (f *forest) unmark() {
	for _, row := range f.marked {
		f.nodes[row].marked = false
	}
	f.marked = f.marked[:0]
}

// spread marks the descendants of the marked rows. It gives up, and returns
// false, once more than limit rows are marked.
func (f *forest) spread(limit int) bool {
	for i := 0; i < len(f.marked) && len(f.marked) <= limit; i++ {
		for c := f.nodes[f.marked[i]].child; c != none; c = f.nodes[c].next {
			f.mark(c)
		}
	}
	return len(f.marked) <= limit
}

// settle marks the descendants of the marked rows and puts them all on their
// levels. It returns false if the links hold a cycle.
func (f *forest) settle() bool {
	f.spread(len(f.nodes))
	queue := f.queue[:0]
	for _, row := range f.marked {
		if p := f.nodes[row].parent; p < 0 || !f.nodes[p].marked {
			queue = append(queue, row)
		}
	}
	for i := 0; i < len(queue); i++ {
		f.place(queue[i])
		for c := f.nodes[queue[i]].child; c != none; c = f.nodes[c].next {
			queue = append(queue, c)
		}
	}
	f.queue = queue
	if len(queue) < len(f.marked) {
		return false
	}
	for len(f.levels) > 0 && len(f.levels[len(f.levels)-1]) == 0 {
		f.levels = f.levels[:len(f.levels)-1]
	}
	if f.moves > len(f.nodes)/8 {
		f.sortLevels()
	}
	return true
}

// onCycle returns a row on a cycle after settle has failed. The choice depends
// on the links alone, not on the order in which they were made.
func (f *forest) onCycle() int32 {
	for _, row := range f.queue {
		f.nodes[row].marked = false
	}
	row := int32(slices.IndexFunc(f.nodes, func(n node) bool { return n.marked }))
	for f.nodes[row].marked {
		f.nodes[row].marked = false
		row = f.nodes[row].parent
	}
	return row
}

// place puts row one level below its parent.
func (f *forest) place(row int32) {
	n := &f.nodes[row]
	level := f.levelBelow(n.parent)
	job := kernel.Job{Row: row, Parent: n.parent}
	if level == n.level {
		f.levels[level][n.place] = job
		return
	}
	f.unplace(n)
	if int(level) == len(f.levels) {
		if len(f.levels) == cap(f.levels) {
			f.levels = append(f.levels, nil)
		}
		f.levels = f.levels[:level+1] // keeps the storage of a level that was here before
		f.levels[level] = f.levels[level][:0]
	}
	n.level, n.place = level, int32(len(f.levels[level]))
	f.levels[level] = append(f.levels[level], job)
	f.moves++
}

func (f *forest) unplace(n *node) {
	if n.level == none {
		return
	}
	jobs := f.levels[n.level]
	last := jobs[len(jobs)-1]
	jobs[n.place] = last
	f.nodes[last.Row].place = n.place
	f.levels[n.level] = jobs[:len(jobs)-1]
	f.moves++
}

// sortLevels puts each level back in row order, which reads memory fastest.
func (f *forest) sortLevels() {
	for i := range f.levels {
		f.levels[i] = f.levels[i][:0]
	}
	for row := range f.nodes {
		n := &f.nodes[row]
		jobs := &f.levels[n.level]
		n.place = int32(len(*jobs))
		*jobs = append(*jobs, kernel.Job{Row: int32(row), Parent: n.parent})
	}
	f.moves = 0
}

// plan returns the marked rows by level, roots first. The first level is
// always that of the roots, even if it is empty.
func (f *forest) plan() [][]kernel.Job {
	ends := append(f.ends[:0], 0)
	for _, row := range f.marked {
		level := f.nodes[row].level
		for len(ends) <= int(level) {
			ends = append(ends, 0)
		}
		ends[level]++
	}
	if cap(f.jobs) < len(f.marked) {
		f.jobs = make([]kernel.Job, cap(f.nodes))
	}
	f.work = f.work[:0]
	start := int32(0)
	for level, count := range ends {
		f.work = append(f.work, f.jobs[start:start+count])
		ends[level] = start
		start += count
	}
	for _, row := range f.marked {
		n := &f.nodes[row]
		f.jobs[ends[n.level]] = kernel.Job{Row: row, Parent: n.parent}
		ends[n.level]++
	}
	f.ends = ends
	return f.work
}
