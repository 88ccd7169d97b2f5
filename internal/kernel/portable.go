package kernel

import (
	"math/bits"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/trig"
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
