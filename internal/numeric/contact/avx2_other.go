//go:build !amd64 || purego

package contact

func vectorWarm(blocks []Block, bodies []Body)  { portableWarm(blocks, bodies) }
func vectorSolve(blocks []Block, bodies []Body) { portableSolve(blocks, bodies) }
func vectorRelax(blocks []Block, bodies []Body) { portableRelax(blocks, bodies) }
