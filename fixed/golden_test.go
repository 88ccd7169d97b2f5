package fixed

import (
	"encoding/binary"
	"hash/fnv"
	"testing"
)

// pinned holds the hashes of each function's results, on moderate operands and
// on any. Recorded replays depend on these bits: a hash here never changes.
var pinned = []struct {
	name          string
	moderate, any uint64
	run           func(f func() Real, out []Real) []Real
}{
	{"Mul", 0xab46079ff54ee947, 0xd9a31776c7817b74, func(f func() Real, out []Real) []Real {
		a, b := f(), f()
		return append(out, a.Mul(b))
	}},
	{"Div", 0xc59e4a65f8d9ffbb, 0xac52698eb3d1d66d, func(f func() Real, out []Real) []Real {
		a, b := f(), f()|1
		return append(out, a.Div(b), a.Mod(b), a.DivInt(int64(b)), Ratio(int64(a), int64(b)))
	}},
	{"Round", 0xea60580985eff752, 0xf6bf353d2d546e64, func(f func() Real, out []Real) []Real {
		a := f()
		return append(out, a.Floor(), a.Ceil(), a.Round(), a.Abs(), a.Sign(), a.MulInt(int64(f()>>24)), FromInt(a.Int()))
	}},
	{"Lerp", 0xf9e09cacab5fe3e5, 0x6d9bec5740fb1cb4, func(f func() Real, out []Real) []Real {
		return append(out, f().Lerp(f(), f()), Real(Angle(f()).Lerp(Angle(f()), f())))
	}},
	{"Sqrt", 0x27a91a99a9ebc247, 0xbf2b35ba765be806, func(f func() Real, out []Real) []Real {
		return append(out, positive(f()).Sqrt())
	}},
	{"Exp", 0x43b1a4ef6230bec1, 0x0470b2ab12a25917, func(f func() Real, out []Real) []Real {
		return append(out, (f() / 5).Exp())
	}},
	{"Log", 0x1e755bec950e827f, 0xbe8d18ace1f8320f, func(f func() Real, out []Real) []Real {
		return append(out, positive(f()).Log())
	}},
	{"Pow", 0x291139491643542d, 0xeb83140cf1e8c87d, func(f func() Real, out []Real) []Real {
		return append(out, (positive(f()) + Half).Pow(f()/32))
	}},
	{"Radians", 0xdf5effef3c083675, 0xe61c688170c9ba0b, func(f func() Real, out []Real) []Real {
		a := f()
		return append(out, Real(Degrees(a)), Real(Radians(a)), Angle(a).Degrees(), Angle(a).Radians())
	}},
	{"Sincos", 0xb1a6ca03c7476604, 0x2ca012a6640766cf, func(f func() Real, out []Real) []Real {
		sin, cos := Angle(f()).Sincos()
		return append(out, sin, cos)
	}},
	{"Tan", 0x06dc7db552fd3430, 0x2ec2ddf96a76eee0, func(f func() Real, out []Real) []Real {
		return append(out, Angle(f()|1).Tan())
	}},
	{"Atan2", 0x44ce7fc40fc61ab0, 0xbb8cc6b00334b2b3, func(f func() Real, out []Real) []Real {
		return append(out, Real(Atan2(f(), f())))
	}},
	{"Asin", 0x7f6b0af22495bc05, 0xf6823944d4c1de17, func(f func() Real, out []Real) []Real {
		a := f() / 100
		return append(out, Real(Asin(a)), Real(Acos(a)))
	}},
	{"Vector2", 0xfe627fa7187da0a7, 0x8f02428d9f38ff81, func(f func() Real, out []Real) []Real {
		v, w := vec2(f), vec2(f)
		n, m, r := v.Normalized(), v.MoveToward(w, positive(f())), v.Rotate(Angle(f())).Reflect(w.ClampLength(One))
		return append(out, v.Dot(w), v.Cross(w), v.Length(), v.Distance(w), v.DistanceSquared(w), n.X, n.Y, m.X, m.Y, r.X, r.Y)
	}},
	{"Vector3", 0xda344e85b5c69033, 0x109ac34501914f41, func(f func() Real, out []Real) []Real {
		v, w := vec3(f), vec3(f)
		return append(out, v.Dot(w), v.Length(), v.Distance(w), fold(v.Cross(w), v.Normalized(), v.MoveToward(w, positive(f()))))
	}},
	{"Matrix3", 0x142c74bc4e3f4880, 0x3cea8bb30a669cce, func(f func() Real, out []Real) []Real {
		m := mat3(f)
		p := m.Mul(mat3(f))
		i, _ := m.Inverse()
		return append(out, m.Determinant(), p.X.X, p.X.Y, p.Y.X, p.Y.Y, p.Origin.X, p.Origin.Y, i.X.X, i.X.Y, i.Y.X, i.Y.Y, i.Origin.X, i.Origin.Y)
	}},
	{"Matrix4", 0x6973f994e4b6c7ff, 0x2fc0cd1a9ef47483, func(f func() Real, out []Real) []Real {
		m := mat4(f)
		p := m.Mul(mat4(f))
		i, _ := m.Inverse()
		return append(out, m.Determinant(), fold(p.X, p.Y, p.Z, p.Origin, i.X, i.Y, i.Z, i.Origin))
	}},
	{"Quaternion", 0x762dbfe55926e375, 0x1eafb68bcaed81dc, func(f func() Real, out []Real) []Real {
		q := quat(f)
		p, m := q.Mul(quat(f)), q.Matrix()
		i, _ := q.Inverse()
		return append(out, q.Length(), p.W, i.W, fold(p.vector(), i.vector(), m.X, m.Y, m.Z))
	}},
	{"Rotations", 0x0a413f7ff9650e12, 0x2c84468496993cc5, func(f func() Real, out []Real) []Real {
		q, e := AxisAngle(vec3(f), Angle(f())), Euler(Angle(f()), Angle(f()), Angle(f()))
		s, b, r := q.Slerp(e, f()/100), RotationBetween(vec3(f), vec3(f)), e.Matrix().Rotation()
		return append(out, q.W, e.W, s.W, b.W, r.W, fold(q.vector(), e.vector(), s.vector(), b.vector(), r.vector()))
	}},
}

func positive(a Real) Real { return max(a, ^a, 1) }

// fold mixes vectors into one value that depends on every component and its place.
func fold(vectors ...Vector3) (sum Real) {
	const odd = 0x2545f4914f6cdd1d
	for _, v := range vectors {
		sum = ((sum*odd+v.X)*odd+v.Y)*odd + v.Z
	}
	return sum
}

func hashOf(run func(func() Real, []Real) []Real, operand func() Real) uint64 {
	h := fnv.New64a()
	var results []Real
	var word [8]byte
	for range 5000 {
		results = run(operand, results[:0])
		for _, r := range results {
			binary.LittleEndian.PutUint64(word[:], uint64(r))
			h.Write(word[:])
		}
	}
	return h.Sum64()
}

func TestGoldenHashes(t *testing.T) {
	for _, g := range pinned {
		if got := hashOf(g.run, newSource().moderate); got != g.moderate {
			t.Errorf("%s on moderate operands: %#016x, want %#016x", g.name, got, g.moderate)
		}
		if checked {
			continue // most of the other operands overflow
		}
		if got := hashOf(g.run, newSource().any); got != g.any {
			t.Errorf("%s on any operands: %#016x, want %#016x", g.name, got, g.any)
		}
	}
}

func TestGoldenText(t *testing.T) {
	const want = 0x5d39bfba77ea2415
	h := fnv.New64a()
	s := newSource()
	for range 5000 {
		a := s.any()
		h.Write([]byte(a.String() + Angle(a).String() + MustParse(a.String()+"e-3").String()))
	}
	if got := h.Sum64(); got != want {
		t.Errorf("text: %#016x, want %#016x", got, uint64(want))
	}
}
