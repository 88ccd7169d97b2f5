package contact

// The arithmetic is that of a vector lane: sums wrap at 32 bits, and a product
// is rounded to the nearest and cut to 32 bits.

const (
	maxGap  = MaxSpeed >> 2   // with 18 bits of fraction
	maxGrip = MaxImpulse >> 4 // with 16
)

func mul30(a, b int32) int32 { return int32((int64(a)*int64(b) + 1<<29) >> 30) }
func mul26(a, b int32) int32 { return int32((int64(a)*int64(b) + 1<<25) >> 26) }

func dot30(a, b, c, d int32) int32 {
	return int32((int64(a)*int64(b) + int64(c)*int64(d) + 1<<29) >> 30)
}

func cross30(a, b, c, d int32) int32 {
	return int32((int64(a)*int64(b) - int64(c)*int64(d) + 1<<29) >> 30)
}

// turning returns the speed along a row that comes of the bodies' spins.
func (r *Row) turning(l int, spinA, spinB int32) int32 {
	return int32((int64(r.LeverB[l])*int64(spinB) - int64(r.LeverA[l])*int64(spinA) + 1<<25) >> 26)
}

// move applies an impulse along the normal and one along the tangent to the
// bodies' centres.
func (k *Block) move(l int, a, b *Body, normal, tangent int32) {
	x, y := cross30(k.NX[l], normal, k.NY[l], tangent), dot30(k.NY[l], normal, k.NX[l], tangent)
	ax, ay := mul30(x, k.Share[l]), mul30(y, k.Share[l])
	a.X -= ax
	a.Y -= ay
	b.X += x - ax
	b.Y += y - ay
}

// Speed returns the speed at which point i of the contact in lane l opens.
func (k *Block) Speed(l, i int, bodies []Body) int32 {
	a, b := &bodies[k.A[l]], &bodies[k.B[l]]
	return dot30(b.X-a.X, k.NX[l], b.Y-a.Y, k.NY[l]) + k.Points[i].turning(l, a.Spin, b.Spin)
}

// Push applies an impulse at point i of the contact in lane l, and does not record it.
func (k *Block) Push(l, i int, bodies []Body, impulse int32) {
	a, b := &bodies[k.A[l]], &bodies[k.B[l]]
	k.move(l, a, b, impulse, 0)
	a.Spin -= mul26(k.Points[i].GainA[l], impulse)
	b.Spin += mul26(k.Points[i].GainB[l], impulse)
}

func portableWarm(blocks []Block, bodies []Body) {
	for i := range blocks {
		k := &blocks[i]
		for l := range Lanes {
			if k.A[l] == k.B[l] {
				break
			}
			a, b := &bodies[k.A[l]], &bodies[k.B[l]]
			p, q, t := int64(k.Points[0].Impulse[l]), int64(k.Points[1].Impulse[l]), int64(k.Tangent.Impulse[l])
			if p|q|t == 0 {
				continue
			}
			a.Spin -= int32((p*int64(k.Points[0].GainA[l]) + q*int64(k.Points[1].GainA[l]) + t*int64(k.Tangent.GainA[l]) + 1<<25) >> 26)
			b.Spin += int32((p*int64(k.Points[0].GainB[l]) + q*int64(k.Points[1].GainB[l]) + t*int64(k.Tangent.GainB[l]) + 1<<25) >> 26)
			k.move(l, a, b, int32(p+q), int32(t))
		}
	}
}

func portableSolve(blocks []Block, bodies []Body) { iterate(blocks, bodies, true) }

func portableRelax(blocks []Block, bodies []Body) { iterate(blocks, bodies, false) }

func iterate(blocks []Block, bodies []Body, soft bool) {
	for i := range blocks {
		k := &blocks[i]
		for l := range Lanes {
			if k.A[l] == k.B[l] {
				break
			}
			a, b := &bodies[k.A[l]], &bodies[k.B[l]]
			if !soft {
				k.measure(l, a, b)
			}
			x, y, spinA, spinB := b.X-a.X, b.Y-a.Y, a.Spin, b.Spin
			opening, sliding := dot30(x, k.NX[l], y, k.NY[l]), cross30(y, k.NX[l], x, k.NY[l])

			var normal, load int32
			for j := range k.Points {
				r, gap := &k.Points[j], k.Gap[j][l]
				old, mass := r.Impulse[l], r.Mass[l]
				if old|mass == 0 {
					continue
				}
				impulse, speed := old, opening+normal+r.turning(l, spinA, spinB)
				if soft && gap <= 0 {
					impulse = mul30(impulse-mul30(speed+max(mul30(gap, k.Rate[l]), -MaxPush), mass), k.Softness[l])
				} else {
					impulse -= mul30(speed+max(gap, 0), mass)
				}
				impulse = min(max(impulse, 0), MaxImpulse)
				r.Impulse[l] = impulse
				spinA -= mul26(r.GainA[l], impulse-old)
				spinB += mul26(r.GainB[l], impulse-old)
				normal += impulse - old
				load += impulse
			}
			if load|normal|k.Tangent.Impulse[l] == 0 && spinA == a.Spin && spinB == b.Spin {
				continue // it is open, as many in a loose heap are
			}
			k.Pushed[l] |= load

			// The limit drops 4 bits, to be cut down before it can wrap.
			r, limit := &k.Tangent, min(mul30(load, k.Friction[l]), maxGrip)<<4
			old := r.Impulse[l]
			impulse := old - mul30(sliding+r.turning(l, spinA, spinB)-k.Conveyor[l], r.Mass[l])
			impulse = min(max(impulse, -limit), limit)
			r.Impulse[l] = impulse
			a.Spin, b.Spin = spinA-mul26(r.GainA[l], impulse-old), spinB+mul26(r.GainB[l], impulse-old)
			k.move(l, a, b, normal, impulse-old)
		}
	}
}

// measure updates the gaps. It takes the levers to stay as they were at the start
// of the step, which is exact for a circle.
func (k *Block) measure(l int, a, b *Body) {
	x, y := b.TravelX>>1-a.TravelX>>1, b.TravelY>>1-a.TravelY>>1 // halved, or the difference could wrap
	opened := int32((int64(x)*int64(k.NX[l]) + int64(y)*int64(k.NY[l]) + 1<<30) >> 31)
	for j := range k.Points {
		r := &k.Points[j]
		turned := int32((int64(r.LeverB[l])*int64(b.TravelSpin) - int64(r.LeverA[l])*int64(a.TravelSpin) + 1<<27) >> 28)
		k.Gap[j][l] = min(max(k.Start[j][l]+opened+turned, -maxGap), maxGap) << 2
	}
}
