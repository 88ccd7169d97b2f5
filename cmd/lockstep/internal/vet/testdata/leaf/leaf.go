// Package leaf is two imports away from the game.
package leaf

var N int

func Count() { N++ } // want "(from Step > reach.step > systems.Move > systems.hidden > leaf.Count)"

func Unused() { N++ }
