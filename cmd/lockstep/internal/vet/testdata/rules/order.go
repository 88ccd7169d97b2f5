package rules

import (
	"os"
	"runtime"
	"slices"
	"sort"
)

func sortedKeys(w *World, m scores) {
	var names []string
	for name := range m {
		names = append(names, name)
	}
	slices.Sort(names)

	for name := range m { // want "range visits a map"
		names = append(names, name)
	}
	sort.Slice(names, func(i, j int) bool { return m[names[i]] < m[names[j]] })

	var others []string
	for name := range m { // want "range visits a map"
		others = append(others, name)
	}
	slices.Sort(names)

	for name := range m { // want "range visits a map"
		names = append(names, name)
		w.N = m[name]
	}
	slices.Sort(names)
}

var (
	prices                   = scores{"bow": 1, "axe": 2}
	shuffled, ordered, drawn []string
	byPrice                  = map[int64]string{}
)

func init() {
	for name := range prices { // want "range visits a map"
		shuffled = append(shuffled, name)
	}
	for name, price := range prices {
		byPrice[price] = name
		ordered = append(ordered, name)
		drawn = append(drawn, name)
	}
	sort.Slice(ordered, func(i, j int) bool { return ordered[i] < ordered[j] })
}

func tablesFromMaps(w *World) { w.N = prices[shuffled[0]] + prices[ordered[0]] + prices[byPrice[1]] }

var cheat = os.Getenv("CHEAT") != "" // want "os.Getenv differs between machines"

func machine(w *World) {
	if cheat {
		w.N = int64(runtime.NumCPU()) // want "runtime.NumCPU differs"
	}
}
