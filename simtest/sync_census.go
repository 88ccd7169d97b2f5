package simtest

import "slices"

// census is what all matches of one Sync have shown of the systems in their schedules.
type census struct {
	names  []string // in the order in which they were met
	ran    map[string]bool
	arrays sharedArrays
}

func (c *census) note(system string, ran bool) {
	if c.ran == nil {
		c.ran = map[string]bool{}
	}
	before, known := c.ran[system]
	if !known {
		c.names = append(c.names, system)
	}
	c.ran[system] = before || ran
}

func (c *census) neverRan() []string {
	return slices.DeleteFunc(slices.Clone(c.names), func(system string) bool { return c.ran[system] })
}
