package terminal

import (
	"slices"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/view"
)

// look is how one kind of hit is shown.
type look struct {
	ticks, reach float64
	sparks       int
	ring         bool
	colours      []colour // from first to last
}

var flame = []colour{231, 228, 220, 208, 202, 160, 88}

var looks = map[arena.HitKind]look{
	arena.RockChipped:   {ticks: 12, reach: 3, sparks: 5, colours: []colour{bright, stone}},
	arena.RockBroken:    {ticks: 30, reach: 8, sparks: 16, colours: []colour{bright, 223, stone, 137}},
	arena.ShipDamaged:   {ticks: 20, reach: 7, sparks: 14, colours: flame},
	arena.ShipDestroyed: {ticks: 54, reach: 15, sparks: 48, ring: true, colours: flame},
	arena.Deflected:     {ticks: 12, reach: 3, ring: true, colours: []colour{bright, 123, 45}},
	arena.PickedUp:      {ticks: 24, reach: 7, ring: true, colours: []colour{bright, good, 35}},
}

// burst is a hit that is being shown.
type burst struct {
	hit  arena.Hit
	tick int64   // on which it happened
	born float64 // when it was first shown, which a rollback makes later
}

type bursts []burst

// cancel removes one burst, of a hit that turned out not to have happened.
func (bs *bursts) cancel(hit arena.Hit, tick int64) {
	if i := slices.IndexFunc(*bs, func(b burst) bool { return b.hit == hit && b.tick == tick }); i >= 0 {
		*bs = slices.Delete(*bs, i, i+1)
	}
}

func (bs *bursts) expire(now float64) {
	*bs = slices.DeleteFunc(*bs, func(b burst) bool { return now-b.born >= looks[b.hit.Kind].ticks })
}

func (bs bursts) draw(c *canvas, field view.Matrix3, now float64) {
	for _, b := range bs {
		look := looks[b.hit.Kind]
		age := max(now-b.born, 0) / look.ticks
		if !(age < 1) {
			continue
		}
		p := pen{look.colours[int(age*float64(len(look.colours)))], sparks, '\''}
		radius := look.reach * (1 - 0.9*(1-age)*(1-age))
		centre := view.Vector2{X: float64(b.hit.X), Y: float64(b.hit.Y)}
		at := field.Mul(view.Place2(centre, 0, view.Vector2{X: radius, Y: radius}))
		if look.ring && age < 0.6 {
			c.stroke(at, p, circleOutline...)
		}
		seed := uint64(b.hit.X)<<16 ^ uint64(b.hit.Y)
		for i := range look.sparks {
			tip := polar(0.2+0.8*noise(seed, 2*i), noise(seed, 2*i+1))
			c.stroke(at, p, tip, between(tip, view.Vector2{}, 0.3*(1-age)))
		}
	}
}
