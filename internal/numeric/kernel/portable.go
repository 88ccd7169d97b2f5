package kernel

import (
	"math/bits"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/trig"
)

// factor is a Real below 2^16 in size, ready to be multiplied. The high word of
// the product of two sizes is their Q32.32 product, rounded toward zero.
type factor struct {
	size uint64 // the absolute value, shifted left by 16
	sign int64  // 0 or -1
}

func size(a fixed.Real) uint64 { return uint64(a ^ a>>63 - a>>63) }

func split(a fixed.Real) factor { return factor{size(a) << 16, int64(a >> 63)} }

func (a factor) mul(b factor) fixed.Real {
	hi, _ := bits.Mul64(a.size, b.size)
	sign := a.sign ^ b.sign
	return fixed.Real(int64(hi) ^ sign - sign)
}

// scale is mul for a result that is a factor again.
func (a factor) scale(b factor) factor {
	hi, _ := bits.Mul64(a.size, b.size)
	return factor{hi << 16, a.sign ^ b.sign}
}

// portable2 leaves jobs with a large factor to reference2.
func portable2(b *batch2, jobs []Job) (changed bool) {
	for i, j := range jobs {
		l, g := &b.locals[j.Row], &b.globals[j.Row]
		s, c := trig.Sincos(uint32(l.Rotation))
		sin, cos := split(fixed.Real(s)), split(fixed.Real(c))
		sx, sy := split(l.Scale.X), split(l.Scale.Y)
		sizes := size(l.Scale.X) | size(l.Scale.Y)
		var x, y, o fixed.Vector2
		if j.Parent < 0 {
			x, y, o = fixed.Vector2{X: cos.mul(sx), Y: sin.mul(sx)}, fixed.Vector2{X: -sin.mul(sy), Y: cos.mul(sy)}, l.Translation
		} else {
			p := &b.globals[j.Parent]
			sizes |= size(p.X.X) | size(p.X.Y) | size(p.Y.X) | size(p.Y.Y) | size(l.Translation.X) | size(l.Translation.Y)
			xx, xy, yx, yy := split(p.X.X), split(p.X.Y), split(p.Y.X), split(p.Y.Y)
			u, v := cos.scale(sx), sin.scale(sx)
			x = fixed.Vector2{X: xx.mul(u) + yx.mul(v), Y: xy.mul(u) + yy.mul(v)}
			u, v = sin.scale(sy), cos.scale(sy)
			y = fixed.Vector2{X: yx.mul(v) - xx.mul(u), Y: yy.mul(v) - xy.mul(u)}
			u, v = split(l.Translation.X), split(l.Translation.Y)
			o = fixed.Vector2{X: xx.mul(u) + yx.mul(v) + p.Origin.X, Y: xy.mul(u) + yy.mul(v) + p.Origin.Y}
		}
		if sizes>>48 != 0 {
			changed = reference2(b, jobs[i:i+1]) || changed
		} else if g.Origin != o || g.X != x || g.Y != y {
			g.X, g.Y, g.Origin, b.stamps[j.Row], changed = x, y, o, b.stamp, true
		}
	}
	return changed
}

// long is 64×high + rest: a sum of products that is too wide for one word.
type long struct{ high, rest int64 }

// times returns the exact product of two Reals in [-2, 2).
func times(a, b fixed.Real) long {
	high := int64(a>>3) * int64(b>>3)
	return long{high, int64(a*b) - high<<6} //lockstep:ignore the low word of the raw product is meant
}

func (a long) plus(b long) long  { return long{a.high + b.high, a.rest + b.rest} }
func (a long) minus(b long) long { return long{a.high - b.high, a.rest - b.rest} }

// twice returns 2a, truncated toward zero.
func (a long) twice() factor {
	sign := (a.high + a.rest>>6) >> 63
	return factor{uint64(a.high+(a.rest+sign)>>6^sign) >> 25 << 16, sign}
}

// portable3 leaves jobs with a large factor to reference3.
func portable3(b *batch3, jobs []Job) (changed bool) {
	const two = 2 * fixed.One
	for i, j := range jobs {
		l, q := &b.locals[j.Row], &b.locals[j.Row].Rotation
		// With components below 2, the entries of the rotation reach at most 16.
		excess := uint64((q.X+two)|(q.Y+two)|(q.Z+two)|(q.W+two))>>34 | largest(l.Scale)>>44
		xx, yy, zz := times(q.X, q.X), times(q.Y, q.Y), times(q.Z, q.Z)
		xy, yz, zx := times(q.X, q.Y), times(q.Y, q.Z), times(q.Z, q.X)
		xw, yw, zw := times(q.X, q.W), times(q.Y, q.W), times(q.Z, q.W)
		half, sx, sy, sz := long{high: 1 << 57}, split(l.Scale.X), split(l.Scale.Y), split(l.Scale.Z)
		var own [4]axis
		own[0] = axis{half.minus(yy).minus(zz).twice().scale(sx), xy.plus(zw).twice().scale(sx), zx.minus(yw).twice().scale(sx)}
		own[1] = axis{xy.minus(zw).twice().scale(sy), half.minus(zz).minus(xx).twice().scale(sy), yz.plus(xw).twice().scale(sy)}
		own[2] = axis{zx.plus(yw).twice().scale(sz), yz.minus(xw).twice().scale(sz), half.minus(xx).minus(yy).twice().scale(sz)}
		var m fixed.Matrix4
		if j.Parent < 0 {
			m.X, m.Y, m.Z, m.Origin = own[0].vector(), own[1].vector(), own[2].vector(), l.Translation
		} else {
			p := &b.globals[j.Parent]
			excess |= (largest(p.X) | largest(p.Y) | largest(p.Z) | largest(l.Translation)) >> 48
			own[3] = axis{split(l.Translation.X), split(l.Translation.Y), split(l.Translation.Z)}
			m.X.X, m.Y.X, m.Z.X, m.Origin.X = row(&own, p.X.X, p.Y.X, p.Z.X)
			m.X.Y, m.Y.Y, m.Z.Y, m.Origin.Y = row(&own, p.X.Y, p.Y.Y, p.Z.Y)
			m.X.Z, m.Y.Z, m.Z.Z, m.Origin.Z = row(&own, p.X.Z, p.Y.Z, p.Z.Z)
			m.Origin = m.Origin.Add(p.Origin)
		}
		if excess != 0 {
			changed = reference3(b, jobs[i:i+1]) || changed
		} else if g := &b.globals[j.Row]; g.Origin != m.Origin || *g != m {
			*g, b.stamps[j.Row], changed = m, b.stamp, true
		}
	}
	return changed
}

// largest returns a number that has as many bits as the largest component.
func largest(v fixed.Vector3) uint64 { return size(v.X) | size(v.Y) | size(v.Z) }

// axis is a column of a 3D matrix.
type axis struct{ x, y, z factor }

func (a factor) real() fixed.Real { return fixed.Real(int64(a.size>>16) ^ a.sign - a.sign) }

func (a *axis) vector() fixed.Vector3 {
	return fixed.Vector3{X: a.x.real(), Y: a.y.real(), Z: a.z.real()}
}

// row returns the product of the row (x, y, z) and m.
func row(m *[4]axis, x, y, z fixed.Real) (a, b, c, d fixed.Real) {
	u, v, w := split(x), split(y), split(z)
	return u.mul(m[0].x) + v.mul(m[0].y) + w.mul(m[0].z),
		u.mul(m[1].x) + v.mul(m[1].y) + w.mul(m[1].z),
		u.mul(m[2].x) + v.mul(m[2].y) + w.mul(m[2].z),
		u.mul(m[3].x) + v.mul(m[3].y) + w.mul(m[3].z)
}
