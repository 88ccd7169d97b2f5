// Package systems is a library that knows of no game.
package systems

import "github.com/lockstep/lockstep/cmd/lockstep/internal/vet/testdata/leaf"

var n int

func Move()   { hidden() }
func hidden() { leaf.Count() }
func Draw()   { leaf.Unused() }

type Stats struct{ calls int }

func (s *Stats) Record()    { s.calls++ }
func (s *Stats) Calls() int { return s.calls }

type Grid[T any] struct{}

func (Grid[T]) Update() { n++ } // want "systems.Grid.Update"
func (Grid[T]) Draw()   { n++ }

func Generic[T any]() { n++ } // want "systems.Generic"

// Each serves both simulation and drawing code.
func Each(f func()) { func() { f() }() }

// Twice does too, at start-up.
func Twice[F ~func()](f F) func() { return func() { f(); f() } }

var registered []func()

func Register(f ...func()) { registered = append(registered, f...) }

func RunRegistered() {
	for _, f := range registered {
		f()
	}
}

var Hook func()

type private struct{}

func (private) Update() { n++ } // want "systems.private.Update"

func New() interface{ Update() } { return private{} }
