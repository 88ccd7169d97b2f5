package physics

import (
	"github.com/lockstep/lockstep/internal/numeric/contact"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// impact is a contact that closes fast enough to bounce or to make a hit, if the
// solver turns out to stop it.
type impact struct {
	contact      int32
	closing      [2]int32 // before the pass
	restitution  int32
	report, done bool
	at, normal   geom.Vec
}

func (w *stepper) watchImpact(index int, a *piece, m *geom.Manifold, restitution int32, report bool) {
	k, l := w.at(w.slots[index])
	hit := impact{contact: int32(index), restitution: restitution, report: report, normal: m.Normal}
	for i := range m.Count {
		hit.closing[i] = -k.Speed(l, i, w.velocity)
	}
	faster := 0
	if hit.closing[1] > hit.closing[0] {
		faster = 1
	}
	if hit.closing[faster] >= bounceSpeed {
		hit.at = a.Origin.Add(m.Points[faster].At)
		w.impacts = append(w.impacts, hit)
	}
}

// bounce follows each substep, so that a ball leaves a wall where it met it, and does
// not slide along it for the rest of the pass.
func (w *stepper) bounce(last bool) {
	near := int32(slop / 8 * substeps * w.rate)
	for i := range w.impacts {
		hit := &w.impacts[i]
		c := w.slots[hit.contact]
		k, l := w.at(c)
		if hit.done || k.Pushed[l] == 0 {
			continue
		}
		points := int(w.next[hit.contact].points)
		if !last && min(k.Gap[0][l], k.Gap[points-1][l]) > near {
			continue
		}
		hit.done = true
		if hit.restitution == 0 {
			continue
		}
		// A stored velocity lags the position by half a substep of gravity, both before
		// and after. Without this term each bounce would lose as much.
		a, b := &w.actors[c.a], &w.actors[c.b]
		lag := -geom.Vec{X: int64(b.x) - int64(a.x), Y: int64(b.y) - int64(a.y)}.Dot(hit.normal) / 2
		var given [2]int64
		for range 4*points - 3 { // two points must agree, or a box that lands flat would spin
			for j := range points {
				if hit.closing[j] < bounceSpeed || k.Gap[j][l] > 8*near && k.Points[j].Impulse[l] == 0 && points == 2 {
					continue
				}
				want := geom.Round((int64(hit.closing[j])+lag)*int64(hit.restitution), 30) + lag
				total := given[j] + geom.Round((want-int64(k.Speed(l, j, w.velocity)))*int64(k.Points[j].Mass[l]), 30)
				total = max(0, min(total, contact.MaxImpulse))
				k.Push(l, j, w.velocity, int32(total-given[j]))
				given[j] = total
			}
		}
		// They part, so the impulse that stopped them is no start for the next substep.
		k.Points[0].Impulse[l], k.Points[1].Impulse[l], k.Tangent.Impulse[l] = 0, 0, 0
	}
}
