package view

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestStackComposesAndRestores(t *testing.T) {
	s := newSource()
	var stack Stack
	tops := []Matrix4{Identity4()}
	for range 2000 {
		switch n := s.IntN(50); {
		case n == 0:
			stack.Clear()
			tops = tops[:1]
		case n < 25 && stack.Len() > 0:
			stack.Pop()
			tops = tops[:len(tops)-1]
		default:
			m := s.matrix4()
			stack.Push(m)
			tops = append(tops, tops[len(tops)-1].Mul(m))
		}
		if stack.Len() != len(tops)-1 || stack.Top() != tops[len(tops)-1] {
			t.Fatalf("level %d is %v, want level %d, %v", stack.Len(), stack.Top(), len(tops)-1, tops[len(tops)-1])
		}
	}
}

// unfused applies the 12 numbers in math/big, rounding after every operation.
func unfused(c [12]float64, p Vector3) Vector3 {
	row := func(i int) float64 {
		sum := big.NewFloat(0)
		for j, x := range []float64{p.X, p.Y, p.Z, 1} {
			sum.Add(sum, new(big.Float).Mul(big.NewFloat(c[3*j+i]), big.NewFloat(x)))
		}
		f, _ := sum.Float64()
		return f
	}
	return Vector3{row(0), row(1), row(2)}
}

func TestBulkAndSinglePointsHaveTheSameBits(t *testing.T) {
	bits := func(v Vector3) [3]uint64 {
		return [...]uint64{math.Float64bits(v.X), math.Float64bits(v.Y), math.Float64bits(v.Z)}
	}
	s := newSource()
	var stack Stack
	for range 5 {
		points := make([]Vector3, 500)
		for i := range points {
			points[i] = s.vector3()
		}
		bulk := slices.Clone(points)
		stack.TransformPoints(bulk, bulk)
		for i, p := range points {
			want := bits(unfused(stack.Composite(), p))
			if bits(bulk[i]) != want || bits(stack.TransformPoint(p)) != want || bits(stack.Top().TransformPoint(p)) != want {
				t.Fatalf("at depth %d, %v goes to %v in bulk and to %v alone; want %x", stack.Len(), p, bulk[i], stack.TransformPoint(p), want)
			}
		}
		stack.Push(s.matrix4())
	}
}

func TestWorkersGetIndependentStacks(t *testing.T) {
	s := newSource()
	var shared Stack
	bottom := s.matrix4()
	shared.Push(bottom)
	shared.Push(s.matrix4())
	top := shared.Top()
	var loaded Stack
	loaded.Load(&shared)
	var workers sync.WaitGroup
	for _, own := range []*Stack{shared.Clone(), &loaded} {
		workers.Go(func() {
			same := own.Top() == top
			own.Pop()
			own.Push(Identity4())
			if !same || own.Top() != bottom {
				t.Error("a copy lacks a level")
			}
		})
	}
	workers.Wait()
	if shared.Load(&shared); shared.Top() != top {
		t.Error("the original changed")
	}
	points := make([]Vector3, 8)
	if n := testing.AllocsPerRun(10, func() {
		loaded.Clear()
		loaded.Load(&shared)
		loaded.Push2(Identity3())
		loaded.TransformPoints(points, points)
	}); n != 0 {
		t.Errorf("a warm stack allocates %v times", n)
	}
}

func TestMisuseOfAStackPanicsClearly(t *testing.T) {
	var stack Stack
	for want, misuse := range map[string]func(){
		"Pop on an empty Stack":  stack.Pop,
		"room for 1 of 2 points": func() { stack.TransformPoints(make([]Vector3, 1, 2), make([]Vector3, 2)) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("panic: %s", got)
				}
			}()
			misuse()
		})
	}
}
