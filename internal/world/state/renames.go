package state

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/world/schema"
)

// splitTag takes a field's lockstep tag apart: the names after each "was=", and
// the other options, which are for inputs.
func splitTag(f reflect.StructField) (was []string, rest string) {
	var others []string
	for option := range strings.SplitSeq(f.Tag.Get("lockstep"), ",") {
		option = strings.TrimSpace(option)
		if name, ok := strings.CutPrefix(option, "was="); ok {
			was = append(was, name)
		} else {
			others = append(others, option)
		}
	}
	return was, strings.Join(others, ",")
}

// renamesOf returns the former names that the tags of the struct t give. n has
// its fields.
func renamesOf(t reflect.Type, n *schema.Node, path string) ([]schema.Rename, error) {
	var renames []schema.Rename
	for f := range t.Fields() {
		was, _ := splitTag(f)
		for _, old := range was {
			var fault string
			switch {
			case !token.IsIdentifier(old):
				fault = "give the name that the field had in this struct"
			case slices.ContainsFunc(n.Fields, func(f schema.Field) bool { return f.Name == old }):
				fault = "a field still has that name, so old and new saves look alike; move the value in Game.Upgrade"
			case slices.ContainsFunc(renames, func(r schema.Rename) bool { return r.Old == old }):
				fault = "another tag has that name too; copy the value in Game.Upgrade"
			}
			if fault != "" {
				return nil, fmt.Errorf("%s.%s has the tag lockstep:%q; %s", path, f.Name, "was="+old, fault)
			}
			rename := schema.Rename{Old: old}
			if f.Name != "_" {
				rename.New = f.Name
			}
			renames = append(renames, rename)
		}
	}
	return renames, nil
}
