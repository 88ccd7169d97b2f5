//go:build !purego

package contact

// The vector loops do not check the indexes of bodies.

//go:noescape
func vectorWarm(blocks []Block, bodies []Body)

//go:noescape
func vectorSolve(blocks []Block, bodies []Body)

//go:noescape
func vectorRelax(blocks []Block, bodies []Body)
