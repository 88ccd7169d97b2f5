package kernel

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/lockstep/lockstep/fixed"
)

var everyAngle = flag.Bool("every-angle", false, "compare the kernels on every angle of a quarter turn, which takes over a minute")

type global2 = struct{ Matrix fixed.Matrix3 }
type global3 = struct{ Matrix fixed.Matrix4 }

// operands returns a source of Reals of at most the given number of bits, rich
// in powers of two and their neighbours.
func operands(r *rand.Rand, bits int) func() fixed.Real {
	return func() fixed.Real {
		switch r.IntN(8) {
		case 0:
			return fixed.Real(1-2*r.Int64N(2))<<r.IntN(bits) + fixed.Real(r.IntN(3)-1)
		case 1:
			return [...]fixed.Real{0, fixed.One, -fixed.One, -1 << (bits - 1), 1<<(bits-1) - 1}[r.IntN(5)]
		case 2, 3:
			return fixed.Real(r.Uint64()) >> (63 - r.IntN(bits))
		}
		return fixed.Real(r.Uint64()) >> (64 - bits)
	}
}

// agree runs jobs with every kind. To try the stamps, some rows first get their
// right global or one that is a bit off: mostly a third each, but also all or none.
func agree[L any, G comparable](t *testing.T, r *rand.Rand, run func([]Job, []L, []G, []uint64, uint64) bool, jobs []Job, locals []L, start []G) {
	t.Helper()
	defer Use(Use(Reference))
	want := slices.Clone(start)
	run(jobs, locals, want, make([]uint64, len(start)), 1)
	wantStamps := make([]uint64, len(start))
	mix := r.IntN(6)
	for _, j := range jobs {
		k := mix
		if mix > 2 {
			k = r.IntN(3)
		}
		if k > 0 {
			start[j.Row] = want[j.Row]
			if k == 2 {
				bytes := unsafe.Slice((*byte)(unsafe.Pointer(&start[j.Row])), unsafe.Sizeof(start[0]))
				bytes[r.IntN(len(bytes))] ^= 1 << r.IntN(8)
			}
		}
		if start[j.Row] != want[j.Row] {
			wantStamps[j.Row] = 7
		}
	}
	for _, kind := range Available() {
		Use(kind)
		got, stamps := slices.Clone(start), make([]uint64, len(start))
		if changed := run(jobs, locals, got, stamps, 7); changed != slices.Contains(wantStamps, 7) {
			t.Fatalf("%s reports changed = %v", kind, changed)
		}
		if run(jobs, locals, got, stamps, 8) {
			t.Fatalf("%s reports a change on the second run", kind)
		}
		for row := range got {
			if got[row] != want[row] || stamps[row] != wantStamps[row] {
				t.Fatalf("%s, local %v: got %v with stamp %d, want %v with stamp %d", kind, locals[row], got[row], stamps[row], want[row], wantStamps[row])
			}
		}
	}
}

// randomJobs returns up to n jobs among 2n rows.
func randomJobs(r *rand.Rand, n int) []Job {
	rows, roots := r.Perm(2*n), r.IntN(4) == 0
	jobs := make([]Job, r.IntN(n+1))
	for i := range jobs {
		jobs[i] = Job{int32(rows[i]), int32(rows[n+r.IntN(n)])}
		if roots {
			jobs[i].Parent = -1 - int32(i%2)
		}
	}
	return jobs
}

func TestGoldenKernelsEqualTheReference(t *testing.T) {
	widths, rounds := []int{33, 36, 45, 46, 49, 50, 52, 59, 60, 64, 64}, 800
	if Checked {
		widths = widths[:2]
	}
	if testing.Short() {
		rounds = 80
	}
	r := rand.New(rand.NewPCG(1, 2))
	for round := range rounds {
		const n = 150
		x, unit := operands(r, widths[round%len(widths)]), operands(r, 33+round%7%3)
		if round%3 == 0 {
			unit = x
		}
		v2 := func() fixed.Vector2 { return fixed.Vector2{X: x(), Y: x()} }
		v3 := func() fixed.Vector3 { return fixed.Vector3{X: x(), Y: x(), Z: x()} }
		var locals2 [2 * n]local2
		var locals3 [2 * n]local3
		var globals2 [2 * n]global2
		var globals3 [2 * n]global3
		for i := range 2 * n {
			locals2[i] = local2{v2(), fixed.Angle(x()), v2()}
			locals3[i] = local3{v3(), fixed.Quaternion{X: unit(), Y: unit(), Z: unit(), W: unit()}, v3()}
			if round%3 == 1 {
				locals3[i].Rotation = locals3[i].Rotation.Normalized()
			}
			globals2[i].Matrix = fixed.Matrix3{X: v2(), Y: v2(), Origin: v2()}
			globals3[i].Matrix = fixed.Matrix4{X: v3(), Y: v3(), Z: v3(), Origin: v3()}
		}
		agree(t, r, Run2[local2, global2], randomJobs(r, n), locals2[:], globals2[:])
		agree(t, r, Run3[local3, global3], randomJobs(r, n), locals3[:], globals3[:])
	}
}

// A fast loop gives up on a whole group for one operand. So here all operands
// are tame but one, which is on either side of each power of two.
func TestKernelsAtTheBordersOfTheirRanges(t *testing.T) {
	if Checked {
		t.Skip("a checked build has only the reference")
	}
	const n = 19 // two vectors of eight and a rest
	r := rand.New(rand.NewPCG(3, 4))
	tame := operands(r, 35)
	v2 := func() fixed.Vector2 { return fixed.Vector2{X: tame(), Y: tame()} }
	for bit := 30; bit < 64; bit++ {
		for _, edge := range []fixed.Real{1<<bit - 1, 1 << bit, 1<<bit + 1, 1 - 1<<bit, -1 << bit, -1<<bit - 1} {
			for field := range 12 {
				var locals [2 * n]local2
				var globals [2 * n]global2
				var jobs [n]Job
				for i := range jobs {
					jobs[i] = Job{int32(i), int32(n + i)}
					if field >= 10 {
						jobs[i].Parent = -1
					}
					locals[i] = local2{v2(), fixed.Angle(r.Uint64()), v2()}
					if r.IntN(2) == 0 { // a sine of 1 makes the largest entries
						locals[i].Rotation &^= fixed.QuarterTurn - 1
					}
					globals[n+i].Matrix = fixed.Matrix3{X: v2(), Y: v2(), Origin: v2()}
				}
				i := r.IntN(n)
				l, p := &locals[i], &globals[n+i].Matrix
				*[...]*fixed.Real{
					&l.Translation.X, &l.Translation.Y, &l.Scale.X, &l.Scale.Y,
					&p.X.X, &p.X.Y, &p.Y.X, &p.Y.Y, &p.Origin.X, &p.Origin.Y, &l.Scale.X, &l.Scale.Y,
				}[field] = edge
				agree(t, r, Run2[local2, global2], jobs[:], locals[:], globals[:])
			}
		}
	}
}

// Each fast loop computes the sine in its own way.
func TestKernelsRoundAnglesAlike(t *testing.T) {
	const n = 1 << 12
	stride, end := uint64(4099), uint64(fixed.Turn)
	if *everyAngle { // the other quadrants are folded onto this one
		stride, end = 1, uint64(fixed.QuarterTurn)+1
	} else if testing.Short() {
		stride = 65537
	}
	jobs, locals, globals, stamps := make([]Job, n), make([]local2, n), make([]global2, n), make([]uint64, n)
	for i := range jobs {
		jobs[i] = Job{int32(i), -1}
		locals[i].Scale = fixed.Vector2{X: fixed.One, Y: fixed.One}
	}
	defer Use(active)
	for first := uint64(0); first < end; first += n * stride {
		for i := range locals {
			locals[i].Rotation = fixed.Angle(first + uint64(i)*stride)
		}
		for k, kind := range Available() {
			Use(kind)
			if Run2(jobs, locals, globals, stamps, 1) != (k == 0) {
				t.Fatalf("%s and %s disagree on one of the %d angles from %d", kind, Available()[0], n, first)
			}
		}
	}
}
