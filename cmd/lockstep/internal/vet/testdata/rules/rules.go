// Package rules breaks each rule, beside the nearest code that does not. A
// "want" comment lists a part of each message that its line must get.
package rules

import (
	crand "crypto/rand"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

type World struct {
	Entities ecs.Entities
	Space    transform.Space2
	Hits     ecs.Events[int32]
	Rand     sim.Rand
	X, Y     fixed.Real
	Heading  fixed.Angle
	N        int64
}

var Game = sim.Game[World, uint8]{
	Step: func(w *World, t *sim.Tick[uint8]) {
		mapOrder(w, nil)
		sortedKeys(w, nil)
		tablesFromMaps(w)
		machine(w)
		floats(w)
		clocksAndChance(w)
		concurrency(w, nil)
		writes(w)
		indirectWrites(w)
		products(w, 3)
		bareNumbers(w)
		scales(w)
		comments(w)
	},
}

type scores map[string]int64

func sum[M ~map[string]int64](m M) (n int64) {
	for _, v := range m { // want "range visits a map"
		n += v
	}
	return n
}

func mapOrder(w *World, m scores) {
	for k := range m { // want "range visits a map"
		w.N = m[k]
	}
	for k := range maps.Keys(m) { // want "maps.Keys visits"
		w.N = m[k]
	}
	_ = slices.Collect(maps.Values(m)) // want "maps.Values visits"
	for _, k := range slices.Sorted(maps.Keys(m)) {
		w.N = m[k] + int64(len(m)) + sum(m)
	}
}

type metres float32

func floats(w *World) {
	w.N = int64(math.Sqrt(float64(w.N))) // want "floating"
	w.N = int64(w.X.Float64())           // want "floating"
	w.X = fixed.FromFloat64(1.5)         // want "floating"
	w.N = int64(metres(w.N))             // want "floating"
	_, _ = strconv.ParseFloat("1", 64)   // want "floating"
	_ = complex(1, 2)                    // want "floating"
	w.N = 1e3 + 2.5*2
	w.X = fixed.Real(1.5 * float64(fixed.One))
	w.X = fixed.MustParse("1.5").Sqrt()
}

var (
	now       = time.Now // want "time.Now depends on the clock"
	generator = rand.New(rand.NewPCG(1, 2))
	seed      = time.Now().Unix() // want "time.Now depends on the clock"
	launched  = time.Now()
)

func clocksAndChance(w *World) {
	w.N = time.Now().Unix() // want "time.Now depends on the clock"
	time.Sleep(time.Second) // want "time.Sleep depends"
	w.N = now().Unix() + seed
	w.N = int64(3 * time.Second / time.Millisecond)
	w.N = rand.Int64()      // want "math/rand/v2 is not part"
	w.N = generator.Int64() // want "math/rand/v2 is not part"
	_ = crand.Text()        // want "crypto/rand is not part"
	w.N = w.Rand.Int64N(6)
}

func concurrency(w *World, c chan int) {
	go func() { w.N++ }() // want "go starts a goroutine"
	var group sync.WaitGroup
	group.Go(func() {}) // want "WaitGroup.Go starts a goroutine"
	select {            // want "select"
	case <-c:
	default:
	}
}

type unit struct {
	cost  int64
	parts []int64
}

func (u *unit) price() int64 { return u.cost }
func (u *unit) raise()       { bump(&u.cost) }
func (u unit) copied()       { u.cost++ }
func bump(n *int64)          { *n++ }

var (
	counter  int64
	table    [4]unit
	pointers []*unit
	cache    map[int64]int64
	scratch  []int64
	calls    atomic.Int64
	dice     sim.Rand
	outside  ecs.Column[int32]
	cursor   ecs.Cursor
)

func writes(w *World) {
	counter++                  // want "package variable counter"
	w.N, counter = 1, 2        // want "package variable counter"
	table[1].cost += 2         // want "package variable table"
	cache[w.N] = 1             // want "package variable cache"
	delete(cache, 1)           // want "package variable cache"
	copy(scratch, []int64{1})  // want "package variable scratch"
	_ = append(scratch[:0], 1) // want "package variable scratch"
	for counter = range w.N {  // want "package variable counter"
	}
	time.Local = nil // want "package variable Local"
	_ = counter
	counter := table[0].cost + cache[3]
	counter++
	copy([]int64{counter}, scratch)
}

func indirectWrites(w *World) {
	table[0].raise()             // want "package variable table"
	bump(&counter)               // want "package variable counter"
	calls.Add(1)                 // want "package variable calls"
	atomic.AddInt64(&counter, 1) // want "package variable counter"
	dice.Uint64()                // want "package variable dice"
	outside.Put(ecs.Entity{}, 1) // want "package variable outside"
	slices.Sort(scratch)         // want "package variable scratch"
	w.Hits.Read(&cursor)         // want "package variable cursor"
	p := &table[2]
	p.cost = 1 // want "package variable table"
	for _, u := range pointers {
		u.cost-- // want "package variable pointers"
	}
	shallow := table[3]
	shallow.parts[0] = 1 // want "package variable table"

	shallow.cost = 1
	shallow.raise()
	for _, u := range table {
		u.raise()
	}
	p = nil
	table[0].copied()
	bump(&w.N)
	w.N = table[0].price() + int64(outside.Len()) + int64(slices.Index(scratch, 1))
}

const (
	factor  = 3
	speed   = factor * fixed.One / 2
	squared = speed * (fixed.One >> 8) / fixed.One / fixed.One // want "* between" "/ between"
)

func products(w *World, n int) {
	w.X = w.X * w.Y                   // want "* between two fixed.Real"
	w.X = w.X / (2 * w.Y)             // want "/ between two fixed.Real"
	w.X *= speed                      // want "*= between"
	w.X /= fixed.One                  // want "/= between"
	w.X = fixed.Real(w.Heading) * w.X // want "* between"
	w.Heading = w.Heading * w.Heading // want "* between two fixed.Angle"
	w.X = 3*fixed.One + w.X/2 - w.Y*factor*(1<<2) + -1*w.Y + squared
	w.X = fixed.Real(n)*fixed.One + w.Y/(fixed.Real(n)+1) + w.Y*(1<<n)
	w.X *= 2
	w.X /= fixed.Real(n)
	w.N = int64(w.Heading / (fixed.Turn / 8))
	w.X = w.X.Mul(w.Y).Div(speed)
}

const (
	limit             = 10
	slow   fixed.Real = 2 // want "bare number 2"
	unused fixed.Real = 2
)

var (
	start   = fixed.Vector2{X: 4} // want "bare number 4"
	restart = start
)

func bareNumbers(w *World) fixed.Real {
	w.X = w.X.Mul(2)                 // want "bare number 2 as a fixed.Real"
	if w.X > 10 || (-limit) >= w.Y { // want "bare number 10" "bare number (-limit)"
		w.X = 1 + 2 // want "bare number 1 + 2"
	}
	w.X += 1                             // want "bare number 1"
	w.X--                                // want "-- changes a fixed.Real"
	w.X = 3*fixed.One + 1                // want "bare number 1"
	w.X = min(w.X, 5)                    // want "bare number 5"
	w.X = 1 / w.X                        // want "bare number 1"
	w.X %= 7                             // want "bare number 7"
	w.Heading = 90                       // want "bare number 90 as a fixed.Angle"
	w.Heading = fixed.Degrees(45)        // want "bare number 45 as a fixed.Real"
	_ = []fixed.Vector2{{X: 1}, restart} // want "bare number 1"
	var local fixed.Real = math.MaxInt32 // want "bare number math.MaxInt32"
	switch local {
	case 0, slow, 6: // want "bare number 6"
		return 8 // want "bare number 8"
	}
	if w.X > 0 && w.Y != 0 {
		w.X = w.X.MulInt(2)>>1&0xffff + fixed.FromInt(3) + fixed.Ratio(1, 2) + fixed.Real(1)
	}
	return 0
}

func scales(w *World) (transform.Transform2, bool) {
	e := w.Entities.Spawn()
	w.Space.Locals.Put(e, transform.Transform2{Translation: start}) // want "Transform2 without a Scale"
	w.Space.Locals.Put(e, transform.Transform2{})                   // want "Transform2 without a Scale"
	_ = []*transform.Transform3{{}}                                 // want "Transform3 without a Scale"
	w.Space.Locals.Put(e, transform.Transform2{Scale: start})
	w.Space.Locals.Put(e, transform.Transform2{start, 0, start})
	w.Space.Propagate()
	return transform.Transform2{}, transform.At(start) == (transform.Transform2{})
}

func trace(w *World) { println(w.X.Float64()) }

func comments(w *World) {
	counter++ //lockstep:ignore statistics that the game never reads
	counter++ // want "package variable counter"
	//lockstep:ignore the sum is the same in any order,
	// and the reason may go on.
	for _, v := range cache {
		counter += v // want "package variable counter"
	}
	trace(w) // lockstep:ignore only prints
	/* want "needs a reason" "package variable counter" */ counter++ //lockstep:ignore
	counter++                                                        //lockstep:ignored is another word // want "package variable counter"
}
