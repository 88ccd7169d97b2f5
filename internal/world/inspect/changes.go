package inspect

// Change is a scalar that has another value, or a row that came or went.
type Change struct {
	Path     string
	From, To Item
}

// Changes calls visit with each change at or under p from one world to another,
// until that returns false.
func (p *Path) Changes(from, to *World, visit func(Change) bool) {
	if p.steps == nil {
		changes(nil, func() string { return "" }, p.Find(from), p.Find(to), visit)
	} else {
		changes(p.steps, func() string { return "" }, from.Root(), to.Root(), visit)
	}
}

func changes(steps []string, path func() string, a, b Item, visit func(Change) bool) bool {
	switch {
	case identical(a, b):
		return true
	case len(steps) > 0 && steps[0] != anyRow:
		return changes(steps[1:], func() string { return Join(path(), steps[0]) }, a.Lookup(steps[0]), b.Lookup(steps[0]), visit)
	case len(steps) == 0 && a.set == nil && b.set == nil && (!a.Exists() || !b.Exists() || a.IsScalar()):
		return visit(Change{path(), a, b})
	}
	for p := range Pairs(a, b) {
		from, to := a.Child(p.A), b.Child(p.B)
		if identical(from, to) || len(steps) > 0 && p.A <= 0 && p.B <= 0 && p.Step(a, b) == freeStep {
			continue
		}
		if !changes(steps[min(1, len(steps)):], func() string { return Join(path(), p.Step(a, b)) }, from, to, visit) {
			return false
		}
	}
	return true
}
