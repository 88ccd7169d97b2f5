package ecs_test

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type Tile struct{ X, Y int32 }

type Board struct {
	Entities ecs.Entities
	Tiles    ecs.Column[Tile]
	byTile   ecs.Cache[tileIndex]
}

type tileIndex struct {
	seen   ecs.Mirror[Tile]
	pieces map[Tile][]ecs.Entity // sorted, so that the order of changes leaves no trace
}

// AppendOn appends the pieces on a tile. It copies them, since the next update
// changes the index's own slice.
func (b *Board) AppendOn(dst []ecs.Entity, t Tile) []ecs.Entity {
	index := b.byTile.Get(func(x *tileIndex) {
		if x.pieces == nil {
			x.pieces = map[Tile][]ecs.Entity{}
		}
		x.seen.Update(&b.Tiles, x.remove, x.add)
	})
	return append(dst, index.pieces[t]...)
}

func (x *tileIndex) remove(_ int, e ecs.Entity, t Tile) {
	i, _ := slices.BinarySearchFunc(x.pieces[t], e, byBits)
	x.pieces[t] = slices.Delete(x.pieces[t], i, i+1)
	if len(x.pieces[t]) == 0 {
		delete(x.pieces, t) // or the map would grow with every tile ever visited
	}
}

func (x *tileIndex) add(_ int, e ecs.Entity, t Tile) {
	i, _ := slices.BinarySearchFunc(x.pieces[t], e, byBits)
	x.pieces[t] = slices.Insert(x.pieces[t], i, e)
}

func byBits(a, b ecs.Entity) int { return cmp.Compare(a.Bits(), b.Bits()) }

func ExampleCache() {
	var board, saved Board
	rook, pawn := board.Entities.Spawn(), board.Entities.Spawn()
	board.Tiles.Put(rook, Tile{0, 0})
	board.Tiles.Put(pawn, Tile{0, 5})
	sim.Copy(&saved, &board)

	board.Tiles.Put(rook, Tile{0, 5})
	fmt.Println(board.AppendOn(nil, Tile{0, 5}))

	sim.Copy(&board, &saved) // a rollback
	fmt.Println(board.AppendOn(nil, Tile{0, 5}))
	// Output:
	// [entity 0:0 entity 1:0]
	// [entity 1:0]
}

func ExampleMirror() {
	var (
		entities ecs.Entities
		health   ecs.Column[int32]
		seen     ecs.Mirror[int32] // in a game, a field of a cache's value
	)
	first, second := entities.Spawn(), entities.Spawn()
	health.Put(first, 10)
	health.Put(second, 20)
	seen.Update(&health, nil, nil)

	health.Remove(first) // the last row moves into the hole
	seen.Update(&health,
		func(row int, e ecs.Entity, v int32) { fmt.Println("remove row", row, "of", e, "with", v) },
		func(row int, e ecs.Entity, v int32) { fmt.Println("add row", row, "of", e, "with", v) })
	// Output:
	// remove row 0 of entity 0:0 with 10
	// remove row 1 of entity 1:0 with 20
	// add row 0 of entity 1:0 with 20
}

func ExampleWatch() {
	var (
		walls ecs.List[uint64]
		seen  ecs.Watch // in a game, a field of a cache's value
	)
	for range 2000 {
		walls.Append(0)
	}
	show := func(lo, hi int) { fmt.Println("read rows", lo, "to", hi) }
	seen.Update(&walls, show)
	walls.Set(600, 1)
	seen.Update(&walls, show)
	fmt.Println(seen.Update(&walls, show))
	// Output:
	// read rows 0 to 2000
	// read rows 512 to 1024
	// false
}

// One function can follow columns and lists alike.
func ExampleSource() {
	var (
		doors   ecs.Column[bool]
		walls   ecs.List[uint64]
		watches [2]ecs.Watch
	)
	walls.Append(1)
	for i, source := range [...]ecs.Source{&doors, &walls} {
		fmt.Println(watches[i].Update(source, nil))
	}
	// Output:
	// false
	// true
}

func ExamplePool() {
	type sorter struct{ buffers ecs.Pool[[]int32] }
	var w struct {
		Scores ecs.List[int32]
		sorter ecs.Cache[sorter]
	}
	// Parallel systems may call this, since each borrows a buffer of its own.
	median := func() int32 {
		pool := &w.sorter.Get(nil).buffers
		buffer := pool.Get()
		defer pool.Put(buffer)
		*buffer = (*buffer)[:0]
		for _, score := range w.Scores.All() {
			*buffer = append(*buffer, score)
		}
		slices.Sort(*buffer)
		return (*buffer)[len(*buffer)/2]
	}
	for _, score := range []int32{9, 1, 4} {
		w.Scores.Append(score)
	}
	fmt.Println(median())
	// Output: 4
}
