package navscene

import (
	"math"

	"github.com/lockstep/lockstep/sim/nav"
)

// Referee checks a scene after each tick, in floats and by code of its own.
type Referee struct {
	// InWall counts each time that an agent's rim was over 0.01 into a blocked cell.
	InWall int
	// LongestOverlap is the most seconds on end that any two agents overlapped by
	// more than half the smaller radius.
	LongestOverlap float64
	// Where is the place of that overlap.
	Where nav.Cell

	overlaps map[[2]int]int // the ticks that each pair has overlapped for
	discs    []disc
	buckets  []int32 // the last disc in each, from 1
}

type disc struct {
	x, y, radius float64
	before       int32 // in its bucket
}

// Check looks at the tick that s has just run.
func (r *Referee) Check(s *Scene) {
	r.discs = r.discs[:0]
	side := 2.0
	for _, e := range s.Agents {
		if a, ok := s.Crowd.Agent(e); ok {
			d := disc{x: a.Position.X.Float64(), y: a.Position.Y.Float64(), radius: a.Radius.Float64()}
			r.discs, side = append(r.discs, d), max(side, 2*d.radius)
			if d.inWall(&s.Grid) {
				r.InWall++
			}
		}
	}
	width, height := s.Grid.Bounds()
	across, down := int(float64(width)/side)+3, int(float64(height)/side)+3
	r.buckets = append(r.buckets[:0], make([]int32, across*down)...)
	overlaps := map[[2]int]int{}
	for i := range r.discs {
		d := &r.discs[i]
		home := (int(d.y/side)+1)*across + int(d.x/side) + 1
		for near := range 9 {
			for j := r.buckets[home+(near/3-1)*across+near%3-1]; j != 0; j = r.discs[j-1].before {
				o := &r.discs[j-1]
				dx, dy, least := d.x-o.x, d.y-o.y, d.radius+o.radius-min(d.radius, o.radius)/2
				if key := [2]int{i, int(j)}; dx*dx+dy*dy < least*least {
					overlaps[key] = r.overlaps[key] + 1
					if seconds := float64(overlaps[key]) / float64(s.Rate); seconds > r.LongestOverlap {
						r.LongestOverlap, r.Where = seconds, nav.Cell{X: int32(d.x), Y: int32(d.y)}
					}
				}
			}
		}
		d.before, r.buckets[home] = r.buckets[home], int32(i+1)
	}
	r.overlaps = overlaps
}

func (d disc) inWall(g *nav.Grid) bool {
	for y := math.Floor(d.y - d.radius); y < d.y+d.radius; y++ {
		for x := math.Floor(d.x - d.radius); x < d.x+d.radius; x++ {
			if g.Blocked(nav.Cell{X: int32(x), Y: int32(y)}) &&
				math.Hypot(d.x-max(x, min(d.x, x+1)), d.y-max(y, min(d.y, y+1))) < d.radius-0.01 {
				return true
			}
		}
	}
	return false
}
