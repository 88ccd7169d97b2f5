package physics

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/contact"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// pin holds two points together, along both axes at once. Ropes and ragdolls are made
// of these, so it keeps to 64-bit products. Its numbers are those of a contact, with
// room for longer levers.
type pin struct {
	x, y           int64 // the impulse, with 26 bits of fraction
	share          int32 // A's, with 24 bits
	ax, ay, bx, by int32 // levers, with 16 bits
	xx, xy, yy     int32 // the matrix that turns a velocity into the impulse that stops it, with 30 bits
	biasX, biasY   int32
}

const (
	maxPinImpulse = contact.MaxImpulse << 6
	// maxPull is the greatest speed at which a joint closes an error.
	maxPull = maxSpeed / 4
	// maxJolt bounds a velocity between two substeps, which hold it to maxSpeed again.
	maxJolt = 2 * maxSpeed
)

func (p *pin) start(shareA int64, impulse fixed.Vector2) {
	p.share, p.x, p.y = int32(geom.Round(shareA, 6)), int64(impulse.X>>6), int64(impulse.Y>>6)
}

func (p *pin) impulse() fixed.Vector2 {
	return fixed.Vector2{X: fixed.Real(p.x << 6), Y: fixed.Real(p.y << 6)}
}

// aim takes a rate with 16 bits of fraction.
func (p *pin) aim(armA, armB, between geom.Vec, perMeterA, perMeterB, rate int64) {
	const longest = maxLever << 16
	ax, ay := within(armA.X*perMeterA>>26, longest), within(armA.Y*perMeterA>>26, longest)
	bx, by := within(armB.X*perMeterB>>26, longest), within(armB.Y*perMeterB>>26, longest)
	p.ax, p.ay, p.bx, p.by = int32(ax), int32(ay), int32(bx), int32(by)

	// The response of the two points to an impulse, with 14 bits. Its determinant is at least 1.
	sa, sb := int64(p.share), int64(1<<24-p.share)
	sax, say, sbx, sby := ax*sa>>12, ay*sa>>12, bx*sb>>12, by*sb>>12
	xx, xy, yy := 1<<14+(say*ay+sby*by)>>30, (sax*ay+sbx*by)>>30, 1<<14+(sax*ax+sbx*bx)>>30
	inverse := int64(1 << 60 / uint64(max((xx*yy-xy*xy)>>8, 1<<20)))
	p.xx, p.xy, p.yy = int32(yy*inverse>>24), int32(xy*inverse>>24), int32(xx*inverse>>24)

	p.biasX, p.biasY = int32(within(within(between.X, maxSpan)*rate>>16, maxPull)), int32(within(within(between.Y, maxSpan)*rate>>16, maxPull))
}

// solve takes a keep with 20 bits of fraction.
func (p *pin) solve(a, b *contact.Body, soft bool, keep int64) {
	vx := int64(b.X) - int64(a.X) + (int64(p.ay)*int64(a.Spin)-int64(p.by)*int64(b.Spin)+1<<15)>>16
	vy := int64(b.Y) - int64(a.Y) + (int64(p.bx)*int64(b.Spin)-int64(p.ax)*int64(a.Spin)+1<<15)>>16
	if soft {
		vx, vy = vx+int64(p.biasX), vy+int64(p.biasY)
	}
	if uint64((vx+1<<31)|(vy+1<<31)) >= 1<<32 { // a branch, unlike a clamp, does not hold up the next joint
		vx, vy = within(vx, 1<<31), within(vy, 1<<31)
	}
	x, y := p.x-(int64(p.xx)*vx+int64(p.xy)*vy+1<<23)>>24, p.y-(int64(p.xy)*vx+int64(p.yy)*vy+1<<23)>>24
	if soft {
		x, y = (x*keep+1<<19)>>20, (y*keep+1<<19)>>20
	}
	if uint64((x+1<<35)|(y+1<<35)) >= 1<<36 {
		x, y = within(x, maxPinImpulse), within(y, maxPinImpulse)
	}
	p.push(a, b, x-p.x, y-p.y)
	p.x, p.y = x, y
}

func (p *pin) push(a, b *contact.Body, x, y int64) {
	ax, ay := (x*int64(p.share)+1<<23)>>24, (y*int64(p.share)+1<<23)>>24
	bx, by := x-ax, y-ay
	ax, ay, spinA := int64(a.X)-(ax+32)>>6, int64(a.Y)-(ay+32)>>6, int64(a.Spin)+(int64(p.ay)*ax-int64(p.ax)*ay+1<<21)>>22
	bx, by, spinB := int64(b.X)+(bx+32)>>6, int64(b.Y)+(by+32)>>6, int64(b.Spin)+(int64(p.bx)*by-int64(p.by)*bx+1<<21)>>22
	const safe = 1 << 29
	if uint64((ax+safe)|(ay+safe)|(spinA+safe)|(bx+safe)|(by+safe)|(spinB+safe)) >= 2*safe {
		ax, ay, spinA = within(ax, maxJolt), within(ay, maxJolt), within(spinA, maxJolt)
		bx, by, spinB = within(bx, maxJolt), within(by, maxJolt), within(spinB, maxJolt)
	}
	a.X, a.Y, a.Spin, b.X, b.Y, b.Spin = int32(ax), int32(ay), int32(spinA), int32(bx), int32(by), int32(spinB)
}

// jolt adds to a velocity, and saturates.
func jolt(v *contact.Body, x, y, spin int64) {
	v.X, v.Y, v.Spin = int32(within(int64(v.X)+x, maxJolt)), int32(within(int64(v.Y)+y, maxJolt)), int32(within(int64(v.Spin)+spin, maxJolt))
}
