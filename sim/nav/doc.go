// Package nav finds paths on a grid that a game edits in mid-match, and moves
// crowds over it.
//
// A [Grid] and a [Crowd] are fields of the game's world, so they roll back, are
// hashed and are saved with it. The grid answers questions: paths, flow fields,
// what can be reached and what can be seen. The crowd asks them for its agents,
// within a [Budget], and keeps the agents out of the walls and of each other.
// Every result has the same bits on every machine and in every release.
//
// Lengths are in cells. Choosing goals, formations and facing are left to the game.
package nav
