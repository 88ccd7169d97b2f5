// Package outside takes values from outside the world, beside the nearest code that
// does not. Package client is its main package.
package outside

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lockstep/lockstep/sim"
)

type World struct {
	N     int
	Walls [4]bool
}

var Game = sim.Game[World, uint8]{Step: func(w *World, t *sim.Tick[uint8]) {
	assignedLater(w, t)
	filledAtStart(w)
	channels(w, nil)
	pools(w)
}}

type Options struct {
	Shown
	Gravity, Volume int
}

type Shown struct{ Zoom int }

var (
	LocalSlot, Flagged, InMainsInit, Scanned, Accepted int
	Config                                             Options
	Hook                                               func()

	viaSetter, viaPointer, viaCallback, viaMethod, viaCommand, ownFlag int
	fromEnvironment                                                    string
	decoded                                                            Options
	viaAtomic                                                          atomic.Int32
	speed                                                              = flag.Int("speed", 1, "")
)

func SetSlot(slot int) { viaSetter = slot }
func Connect()         { set(&viaPointer); viaAtomic.Store(1); _ = json.Unmarshal(nil, &decoded) }
func set(n *int)       { *n = 1 }

type Window struct{}

func (Window) Update() { viaMethod++ }

var Command = struct{ Run func() }{Run: run}

func run() { viaCommand = 1 }

func init() {
	flag.IntVar(&ownFlag, "own", 0, "")
	flag.Func("callback", "", func(s string) error { viaCallback = len(s); return nil })
	fromEnvironment = os.Getenv("SLOT")
}

func assignedLater(w *World, t *sim.Tick[uint8]) {
	w.N = int(t.Players[LocalSlot].Input) // want "read of package variable LocalSlot, which client/client.go:18 assigns"
	w.N = Flagged                         // want "variable Flagged, which client/client.go:17"
	w.N = InMainsInit                     // want "variable InMainsInit"
	w.N = Scanned                         // want "variable Scanned"
	w.N = Config.Volume                   // want "variable Config.Volume"
	w.N = Config.Shown.Zoom               // want "variable Config.Shown.Zoom"
	_ = Config                            // want "variable Config,"
	Hook()                                // want "variable Hook"
	w.N = viaSetter + viaPointer          // want "variable viaSetter" "variable viaPointer"
	w.N = viaCallback + viaMethod         // want "variable viaCallback" "variable viaMethod"
	w.N = viaCommand + ownFlag + *speed   // want "variable viaCommand" "variable ownFlag" "variable speed"
	w.N = len(fromEnvironment)            // want "variable fromEnvironment"
	w.N = decoded.Gravity                 // want "variable decoded.Gravity"
	w.N = int(viaAtomic.Load())           // want "variable viaAtomic"
	w.N = Config.Gravity + Accepted
	w.N = LocalSlot //lockstep:ignore a read can be accepted too
}

var (
	inInit, inHelper, inLiteral, onlyRead int
	registry                              []int
	parsed                                Options
	_                                     = func() bool { inLiteral = 1; return register(1) }()
)

func init() {
	inInit = 1
	fill(3)
	add := func(n int) { registry = append(registry, n) }
	add(2)
	_ = slices.IndexFunc(registry, func(n int) bool { inInit += n; return false })
	_ = json.Unmarshal([]byte("{}"), &parsed)
}

func fill(depth int) {
	if inHelper++; depth > 0 {
		fill(depth - 1)
	}
}

func register(n int) bool { registry = append(registry, n); return true }
func peek(n *int) int     { return *n }

func Draw() int { _, _ = json.Marshal(&parsed); return peek(&onlyRead) }

func filledAtStart(w *World) {
	w.N = inInit + inHelper + inLiteral + onlyRead + registry[0] + parsed.Gravity
}

func channels(w *World, c chan int) {
	c <- w.N           // want "channel send"
	w.N = <-c          // want "channel receive"
	for n := range c { // want "channel receive"
		w.N = n
	}
	select { // want "select"
	case c <- 1:
		c <- 2 // want "channel send"
	default:
	}
}

var pool sync.Pool

func pools(w *World) {
	kept := pool.Get().(*Options) // want "sync.Pool.Get returns what another tick"
	kept.Volume++
	pool.Put(kept)
	partly := pool.Get().(*Options) // want "sync.Pool.Get"
	partly.Volume = 0
	other := pool.Get().(*bytes.Buffer) // want "sync.Pool.Get"
	new(bytes.Buffer).Reset()
	w.N = other.Len() + len(pool.Get().([]int)[:1]) // want "sync.Pool.Get"

	text := pool.Get().(*bytes.Buffer)
	defer pool.Put(text)
	text.Reset()
	zeroed := pool.Get().(*Options)
	*zeroed = Options{}
	list := pool.Get().(*[]int)
	*list = (*list)[:0]
	set := pool.Get().(map[int]bool)
	clear(set)
	w.N = len(pool.Get().([]int)[:0])
}

// firstMap keeps the first map that it sees.
type firstMap struct {
	once  sync.Once
	walls [4]bool
}

func (f *firstMap) of(w *World) [4]bool {
	f.once.Do(func() { f.walls = w.Walls })
	return f.walls
}

func Stale() sim.Game[World, uint8] {
	var first *[4]bool
	var shared atomic.Pointer[[4]bool]
	cache := new(firstMap)
	return sim.Game[World, uint8]{Step: func(w *World, _ *sim.Tick[uint8]) {
		if first == nil {
			first = new(w.Walls) // want "write to first, which outlives the tick"
		}
		shared.CompareAndSwap(nil, first) // want "write to shared"
		w.Walls = cache.of(w)             // want "write to cache"
	}}
}
