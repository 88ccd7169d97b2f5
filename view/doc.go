// Package view turns the exact transforms of a world into float64 matrices for
// drawing. [Blend2] and [Blend3] place entities between two ticks, [Smoother2] and
// [PointSmoother] also hide the jumps of rollbacks, and [Stack] nests drawing that
// is not made of entities.
//
// Results may differ between machines, so simulation code must not import this
// package. Nothing here writes to a world, and the drawing itself is left to the game.
package view
