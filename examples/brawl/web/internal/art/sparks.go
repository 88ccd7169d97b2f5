package art

import (
	"math"
	"slices"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/view"
)

// Cue is an event on a tick, which is all that tells it from any other.
type Cue struct {
	Tick int64
	brawl.Event
}

// bursts says how each kind of event looks. Lengths are metres.
var bursts = map[brawl.EventKind]struct {
	seconds, reach, shake float64
	puffs, rays           int
	ring, flash           bool
	colour                Colour // or else the fighter's
}{
	brawl.Jumped:     {seconds: 0.3, reach: 0.55, puffs: 4, colour: cream},
	brawl.Landed:     {seconds: 0.35, reach: 0.75, puffs: 6, colour: cream},
	brawl.AirJumped:  {seconds: 0.3, reach: 0.7, ring: true, colour: white},
	brawl.Hit:        {seconds: 0.35, reach: 1.5, shake: 0.09, rays: 9, ring: true, flash: true, colour: gold},
	brawl.CrateHit:   {seconds: 0.3, reach: 1, shake: 0.04, rays: 6, colour: wood},
	brawl.Exploded:   {seconds: 0.55, reach: brawl.BlastRadius.Float64(), shake: 0.2, puffs: 10, rays: 10, ring: true, flash: true, colour: ember},
	brawl.KnockedOut: {seconds: 0.9, reach: 4, shake: 0.4, rays: 16, ring: true, flash: true},
	brawl.Respawned:  {seconds: 0.5, reach: 1.6, rays: 8, ring: true},
}

type spark struct {
	Cue
	at     vec
	colour Colour
	size   float64
	age    float64 // from 0 to 1
}

// Start shows an event of the last few ticks of w.
func (s *Scene) Start(c Cue, w *brawl.World) {
	burst, ok := bursts[c.Kind]
	if !ok {
		return
	}
	f := &w.Fighters[c.Slot]
	k := spark{Cue: c, at: view.FromVector2(w.Where(c.Event)), colour: burst.colour, size: 1}
	if k.colour == 0 {
		k.colour = colourOf(f)
	}
	if c.Kind == brawl.Hit {
		k.size = clamp(float64(f.Stun)/24, 0.8, 2)
	}
	s.sparks = append(s.sparks, k)
	s.figures[c.Slot].react(c.Kind)
	s.camera.shake = max(s.camera.shake, burst.shake*k.size)
}

// Cancel takes back one that did not happen after all.
func (s *Scene) Cancel(c Cue) {
	if i := slices.IndexFunc(s.sparks, func(k spark) bool { return k.Cue == c }); i >= 0 {
		s.sparks = slices.Delete(s.sparks, i, i+1)
	}
}

func (s *Scene) age(dt float64) {
	s.sparks = slices.DeleteFunc(s.sparks, func(k spark) bool { return k.age >= 1 })
	for i := range s.sparks {
		k := &s.sparks[i]
		k.age = min(k.age+dt/bursts[k.Kind].seconds, 1)
	}
}

func (s *Scene) drawSparks(p *Picture) {
	for _, k := range s.sparks {
		burst, left := bursts[k.Kind], 1-k.age
		reach := burst.reach * k.size * (1 - left*left*left)
		noise := func(i int) float64 { return math.Mod(0.618*float64(i*i+int(k.Tick%97)), 1) }
		if k.Kind == brawl.KnockedOut { // a beam from the screen's edge
			k.at = s.camera.onScreen(k.at)
			inward := sub(s.camera.centre, k.at)
			for i, colour := range [...]Colour{k.colour, white} {
				p.opacity = 0.9
				size := add(vec{}, xy(2.4*reach, 1.5*left), 1-0.45*float64(i))
				p.fill("M-.2 0L.05 1L.45 .55L.4 .35L1 0L.4-.35L.45-.55L.05-1Z", colour, view.Place2(k.at, math.Atan2(inward.Y, inward.X), size))
			}
		}
		p.opacity = min(2*left, 0.9)
		for i := range burst.puffs {
			way := polar(2*math.Pi*(float64(i)+noise(i))/float64(burst.puffs), 0.7*reach)
			colour := gold.mix(k.colour, 3*k.age+noise(i)-0.5).mix(ink, 1.5*k.age-0.5)
			if !burst.flash { // dust keeps to the ground
				way, colour = xy(1.4*way.X, 0.3*math.Abs(way.Y)), k.colour
			}
			p.fill(disc, colour, at(add(k.at, way, 1), 0, burst.reach*(0.2+0.2*noise(i+3))*math.Sqrt(left)))
		}
		for i := range burst.rays {
			way := polar(2*math.Pi*(float64(i)+noise(i))/float64(burst.rays), reach*(0.7+0.6*noise(i+5)))
			p.line(add(k.at, way, 1-0.45*left), add(k.at, way, 1), k.colour.mix(white, float64(i%2)), 0.13*left*k.size)
		}
		if burst.ring {
			p.stroke(disc, k.colour.mix(white, 0.6), 0.14*left*left, at(k.at, 0, 0.85*reach))
		}
		if burst.flash && k.age < 0.35 {
			p.fill(star, white, at(k.at, 6*noise(1), burst.reach*k.size*(0.9-2.4*k.age)))
		}
	}
	p.opacity = 1
}

func drawConfetti(p *Picture, screen vec, now float64) {
	for i := range 60 {
		n := float64(i)
		x := screen.X*math.Mod(0.618*n, 1) + 20*math.Sin(2*now+n)
		y := math.Mod(now*(90+math.Mod(37*n, 70))+97*n, screen.Y+20) - 10
		p.fill(square, looks[i%len(looks)].colour, view.Place2(xy(x, -y), now+n, xy(6, 4*math.Sin(6*now+n))))
	}
}
