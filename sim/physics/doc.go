// Package physics is 2D rigid-body physics that is part of a game's world. Put a
// [Scene] in the World struct, add bodies for entities, and call [Scene.Step] on
// every tick. It rolls back, hashes and travels with the rest of the world, and
// gives the same bits on every machine.
//
// A [Body] moves, its [Shape]s collide, and a [Joint] ties two bodies together. A
// [Mover] makes a body a character.
// What happened in a step is read afterwards, from the scene's events. [Overlaps],
// [Gap] and [Cast] compare shapes without a scene.
//
// Lengths are in metres unless [Scene.SetUnitsPerMeter] says otherwise, masses in
// kilograms, and speeds per second. The solver resolves about a micrometre, and has
// these limits. A call that would pass one returns an error that names it.
//
//	a shape          8 mm across or more, and within 512 m of its middle
//	a moving body    all of its shapes within 512 m of its position
//	a position       within 1,000 km of the origin along each axis
//	a mass           1e-6 to 1e9 kg
//	a speed          400 m/s, and as much again at the rim of a body that turns
//
// Forces, collisions and falling stop at the limits of speed and position.
package physics
