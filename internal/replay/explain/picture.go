package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/sim/ecs"
)

const (
	pictureWidth, pictureMaxHeight, pictureMinHeight = 700, 420, 300
	pictureMargin                                    = 24
	closeUpWidth, closeUpZoom                        = 300, 5

	maxPictures = 4      // for each pair of worlds
	maxDrawn    = 10_000 // entities of each world that do not differ
	maxMarked   = 400
	maxLabels   = 8
)

// picture is one space of two worlds, drawn over each other.
type picture struct {
	ID            string // unique in the page
	Caption       string
	Width, Height int
	Crowded       bool
	A, B, Links   string // SVG paths
	Marks         []mark
	CloseUp       string // an SVG view box around the first mark, if there is one
}

// mark rings an entity that differs. X and Y are in the first world that has
// it, and ToX and ToY in the last.
type mark struct {
	X, Y, ToX, ToY tenths
	Cause          bool // it differs in more than derived data and stamps
	Title, Label   string
	Left           bool // the label goes on the left
}

// tenths is a coordinate that prints with one decimal.
type tenths float64

func (t tenths) String() string { return fmt.Sprintf("%.1f", float64(t)) }

type point struct{ x, y float64 }

func (p point) String() string { return fmt.Sprintf("%.1f %.1f", p.x, p.y) }

// space is the placements of one column of globals in each of two worlds.
type space struct {
	name   string
	worlds [2][]inspect.Placement
}

func (c *Comparison) pictures() []picture {
	var spaces []space
	for side, world := range c.worlds {
		for _, p := range world.Placements() {
			i := slices.IndexFunc(spaces, func(s space) bool { return s.name == p.Column })
			if i < 0 && len(spaces) < maxPictures {
				i, spaces = len(spaces), append(spaces, space{name: p.Column})
			}
			if i >= 0 {
				spaces[i].worlds[side] = append(spaces[i].worlds[side], p)
			}
		}
	}
	var pictures []picture
	for _, s := range spaces {
		pictures = append(pictures, c.draw(s))
	}
	return pictures
}

// fit sizes a picture to a space, and returns the way from one to the other.
func (s space) fit() (picture, func(inspect.Placement) point) {
	low, high := point{math.Inf(1), math.Inf(1)}, point{math.Inf(-1), math.Inf(-1)}
	for _, placements := range s.worlds {
		for _, p := range placements {
			low, high = point{min(low.x, p.X), min(low.y, p.Y)}, point{max(high.x, p.X), max(high.y, p.Y)}
		}
	}
	const least = 1e-3 // keeps the scale finite when all entities coincide
	width, height := max(high.x-low.x, least), max(high.y-low.y, least)
	scale := min((pictureWidth-2*pictureMargin)/width, (pictureMaxHeight-2*pictureMargin)/height)
	count := max(len(s.worlds[0]), len(s.worlds[1]))
	pic := picture{
		Caption: fmt.Sprintf("%s, x from %.4g to %.4g rightward, y from %.4g to %.4g downward", s.name, low.x, high.x, low.y, high.y),
		Width:   pictureWidth, Height: max(int(height*scale)+2*pictureMargin, pictureMinHeight), Crowded: count > 1000,
	}
	if count > maxDrawn {
		pic.Caption += fmt.Sprintf("; the first %d of %d entities", maxDrawn, count)
	}
	return pic, func(p inspect.Placement) point {
		return point{pictureWidth/2 + (p.X-(low.x+high.x)/2)*scale, float64(pic.Height)/2 + (p.Y-(low.y+high.y)/2)*scale}
	}
}

func (c *Comparison) draw(s space) picture {
	pic, project := s.fit()
	var at [2]map[uint64]point
	var dots [2]strings.Builder
	var links strings.Builder
	for side, placements := range s.worlds {
		at[side] = make(map[uint64]point, len(placements))
		for _, p := range placements {
			at[side][p.Entity] = project(p)
		}
		for i, p := range placements {
			if _, differs := c.classes[p.Entity]; i >= maxDrawn && !differs {
				continue
			}
			fmt.Fprintf(&dots[side], "M%vh0", project(p))
			if parent, ok := at[side][p.Parent]; ok && side == 0 {
				fmt.Fprintf(&links, "M%vL%v", project(p), parent)
			}
		}
	}
	pic.A, pic.B, pic.Links, pic.Marks = dots[0].String(), dots[1].String(), links.String(), c.marks(at)
	if len(pic.Marks) == maxMarked {
		pic.Caption += fmt.Sprintf("; only the first %d that differ are marked", maxMarked)
	}
	if len(pic.Marks) > 0 {
		width, height := tenths(closeUpWidth)/closeUpZoom, tenths(pic.Height)/closeUpZoom
		pic.CloseUp = fmt.Sprint(pic.Marks[0].X-width/2, pic.Marks[0].Y-height/2, width, height)
	}
	return pic
}

// differing returns the entities that differ: those of the table in its order,
// and then the others, causes first.
func (c *Comparison) differing() []uint64 {
	var listed, others []uint64
	seen := map[uint64]bool{0: true}
	for _, d := range c.Differences {
		if !seen[d.entity] {
			listed, seen[d.entity] = append(listed, d.entity), true
		}
	}
	for entity := range c.classes {
		if !seen[entity] {
			others = append(others, entity)
		}
	}
	slices.SortFunc(others, func(a, b uint64) int { return cmp.Or(cmp.Compare(c.classes[a], c.classes[b]), cmp.Compare(a, b)) })
	return append(listed, others...)
}

func (c *Comparison) marks(at [2]map[uint64]point) []mark {
	var marks []mark
	var labelled []point
	for _, entity := range c.differing() {
		from, inA := at[0][entity]
		to, inB := at[1][entity]
		title := ecs.FromBits(entity).String()
		switch {
		case len(marks) == maxMarked:
			return marks
		case !inA && !inB:
			continue
		case !inA:
			from, title = to, title+", only in "+c.B
		case !inB:
			to, title = from, title+", only in "+c.A
		}
		m := mark{
			X: tenths(from.x), Y: tenths(from.y), ToX: tenths(to.x), ToY: tenths(to.y),
			Cause: c.classes[entity] < inspect.Derived, Title: title, Left: from.x > pictureWidth*2/3,
		}
		crowds := func(p point) bool { return math.Abs(p.x-from.x) < 160 && math.Abs(p.y-from.y) < 20 }
		if (m.Cause || len(marks) == 0) && len(labelled) < maxLabels && !slices.ContainsFunc(labelled, crowds) {
			m.Label, labelled = title, append(labelled, from)
		}
		marks = append(marks, m)
	}
	return marks
}
