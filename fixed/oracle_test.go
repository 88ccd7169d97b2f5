package fixed

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	bm "github.com/lockstep/lockstep/internal/numeric/bigmath"
)

// source makes operands. The golden hashes depend on it.
type source struct{ *rand.PCG }

func newSource() source { return source{rand.NewPCG(32, 32)} }

func (s source) below(n int) int { return int(s.Uint64() % uint64(n)) }

var edges = []Real{0, 1, 2, Half - 1, Half, One - 1, One, One + 1, 2 * One, One << 15, 1 << 62, MaxReal - One, MaxReal - Half, MaxReal - 1, MaxReal, MinReal}

// any returns an edge case, or a value of any magnitude.
func (s source) any() Real {
	if s.below(4) == 0 {
		return edges[s.below(len(edges))] * Real(1-2*s.below(2))
	}
	return Real(s.Uint64()) >> s.below(64)
}

// within returns a value in [-limit, limit).
func (s source) within(limit Real) Real { return Real(s.Uint64()%uint64(2*limit)) - limit }

func (s source) angle() Angle { return Angle(s.within(2 * One)) }

// mix returns a maker of operands that are all wild, all extreme or all moderate.
func (s source) mix() func() Real {
	return [...]func() Real{
		s.any,
		func() Real { return [...]Real{MinReal, MaxReal, 0}[s.below(3)] },
		s.moderate, s.moderate,
	}[s.below(4)]
}

func (s source) moderate() Real { return s.within(100 * One) }

func (s source) rotation() Quaternion { return quat(s.moderate).Normalized() }

func vec2(f func() Real) Vector2    { return Vector2{f(), f()} }
func vec3(f func() Real) Vector3    { return Vector3{f(), f(), f()} }
func quat(f func() Real) Quaternion { return Quaternion{f(), f(), f(), f()} }
func mat3(f func() Real) Matrix3    { return Matrix3{vec2(f), vec2(f), vec2(f)} }
func mat4(f func() Real) Matrix4    { return Matrix4{vec3(f), vec3(f), vec3(f), vec3(f)} }

// parts lists the Reals in a value, in the order of its fields.
func parts(values ...any) (list []Real) {
	for _, value := range values {
		switch v := value.(type) {
		case Real:
			list = append(list, v)
		case Angle:
			list = append(list, Real(v))
		case bool:
			list = append(list, map[bool]Real{true: 1}[v])
		case Vector2:
			list = append(list, v.X, v.Y)
		case Vector3:
			list = append(list, v.X, v.Y, v.Z)
		case Quaternion:
			list = append(list, v.X, v.Y, v.Z, v.W)
		case Matrix2:
			list = append(list, parts(v.X, v.Y)...)
		case Matrix3:
			list = append(list, parts(v.X, v.Y, v.Origin)...)
		case Matrix4:
			list = append(list, parts(v.X, v.Y, v.Z, v.Origin)...)
		default:
			panic(fmt.Sprintf("no parts in a %T", v))
		}
	}
	return list
}

// trials returns n, or a tenth of it under -short.
func trials(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

// exact is an integer of any size. Its methods make new values.
type exact struct{ *big.Int }

func raw[T Real | Angle | int64 | int](a T) exact { return exact{big.NewInt(int64(a))} }

func (x exact) plus(y exact) exact  { return exact{new(big.Int).Add(x.Int, y.Int)} }
func (x exact) minus(y exact) exact { return exact{new(big.Int).Sub(x.Int, y.Int)} }
func (x exact) times(y exact) exact { return exact{new(big.Int).Mul(x.Int, y.Int)} }
func (x exact) over(y exact) exact  { return exact{new(big.Int).Quo(x.Int, y.Int)} }
func (x exact) neg() exact          { return raw(0).minus(x) }
func (x exact) up() exact           { return x.times(raw(One)) }
func (x exact) down() exact         { return x.over(raw(One)) }
func (x exact) root() exact         { return exact{new(big.Int).Sqrt(x.Int)} }

func raws(value any) (list []exact) {
	for _, a := range parts(value) {
		list = append(list, raw(a))
	}
	return list
}

func exactDot(v, w []exact) exact {
	sum := raw(0)
	for i := range v {
		sum = sum.plus(v[i].times(w[i]))
	}
	return sum
}

// oracle applies the overflow rules, and notes whether fixedcheck must panic.
type oracle struct{ faulty bool }

func (o *oracle) saturate(x exact) Real {
	if x.IsInt64() {
		return Real(x.Int64())
	}
	o.faulty = true
	if x.Sign() < 0 {
		return MinReal
	}
	return MaxReal
}

func (o *oracle) wrap(x exact) Real {
	o.faulty = o.faulty || !x.IsInt64()
	return Real(new(big.Int).And(x.Int, new(big.Int).SetUint64(1<<64-1)).Uint64())
}

func (o *oracle) mul(a, b Real) Real { return o.wrap(raw(a).times(raw(b)).down()) }
func (o *oracle) add(a, b Real) Real { return o.wrap(raw(a).plus(raw(b))) }

// expect checks that got returns want or, if the oracle saw a fault and the
// fixedcheck tag is set, that it panics. It resets the oracle.
func expect[T comparable](t *testing.T, o *oracle, name string, want T, got func() T, operands ...any) {
	t.Helper()
	mustPanic := checked && o.faulty
	o.faulty = false
	var result T
	message := panicOf(func() { result = got() })
	switch {
	case mustPanic && !strings.HasPrefix(message, "fixed: "):
		t.Fatalf("%s%v = %v, panic %q; want a fixedcheck panic", name, operands, result, message)
	case !mustPanic && (message != "" || result != want):
		t.Fatalf("%s%v = %v, panic %q; want %v", name, operands, result, message, want)
	}
}

func panicOf(f func()) (message string) {
	defer func() {
		if r := recover(); r != nil {
			message = fmt.Sprint(r)
		}
	}()
	f()
	return ""
}

func precise[T Real | Angle](a T) *big.Float { return bm.Shift(bm.Int(int64(a)), -32) }

// miss returns the distance from got to want in steps.
func miss[T Real | Angle](got T, want *big.Float) float64 {
	steps, _ := bm.Shift(bm.Abs(bm.Sub(precise(got), want)), 32).Float64()
	return steps
}

// near checks that got and want differ by at most steps in every part.
func near[T any](t *testing.T, what string, got, want T, steps Real) {
	t.Helper()
	w := parts(want)
	for i, g := range parts(got) {
		if gap(g, w[i]) > uint64(steps) {
			t.Fatalf("%s = %v, want %v within %d steps", what, got, want, steps)
		}
	}
}
