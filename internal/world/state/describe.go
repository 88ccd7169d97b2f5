package state

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/lockstep/lockstep/internal/world/form"
	"github.com/lockstep/lockstep/internal/world/paged"
	"github.com/lockstep/lockstep/internal/world/schema"
)

// module is the engine's import path, with a final slash.
var module = strings.TrimSuffix(reflect.TypeFor[paged.Raw]().PkgPath(), "internal/world/paged")

// engineName returns a name such as "internal/world/store.Column" for a type of the
// engine, and "" for any other.
func engineName(t reflect.Type) string {
	pkg, ok := strings.CutPrefix(t.PkgPath(), module)
	if !ok {
		return ""
	}
	return pkg + "." + baseName(t)
}

func baseName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

const (
	arrayName   = "internal/world/paged.Array"
	derivedName = "internal/world/paged.Derived"
	scratchName = "internal/world/paged.Scratch"
	storePrefix = "internal/world/store."
	cacheName   = storePrefix + "Cache"
)

var scalarKinds = map[reflect.Kind]schema.Kind{
	reflect.Bool: schema.Bool,
	reflect.Int8: schema.Int8, reflect.Int16: schema.Int16, reflect.Int32: schema.Int32, reflect.Int64: schema.Int64,
	reflect.Uint8: schema.Uint8, reflect.Uint16: schema.Uint16, reflect.Uint32: schema.Uint32, reflect.Uint64: schema.Uint64,
}

// remedy says what a world holds in place of a refused kind.
func remedy(k reflect.Kind) string {
	switch k {
	case reflect.Float32, reflect.Float64:
		return "use fixed.Real"
	case reflect.Complex64, reflect.Complex128:
		return "use fixed.Vector2"
	case reflect.Int:
		return "use int32 or int64, whose size is the same on every machine"
	case reflect.Uint, reflect.Uintptr:
		return "use uint32 or uint64, whose size is the same on every machine"
	case reflect.Pointer, reflect.UnsafePointer:
		return "hold the value itself, or an ecs.Entity"
	case reflect.Map:
		return "use an ecs.Column or an ecs.Map"
	case reflect.Slice:
		return "use an ecs.List, an ecs.Lists or an array"
	case reflect.String:
		return "use a byte array, an ecs.Text, or a number that stands for the text"
	case reflect.Chan:
		return "use ecs.Events"
	}
	return "use a number that says which kind it is, and switch on that"
}

// describe checks the type at path and returns its node.
func describe(t reflect.Type, path string, depth int) (*schema.Node, error) {
	if depth > schema.MaxDepth {
		return nil, fmt.Errorf("%s is nested more than %d deep; flatten it", path, schema.MaxDepth)
	}
	switch engineName(t) {
	case "fixed.Real":
		return schema.Scalar(schema.Real), nil
	case "fixed.Angle":
		return schema.Scalar(schema.Angle), nil
	case storePrefix + "Handle":
		return schema.Scalar(schema.Entity), nil
	case storePrefix + "Entities":
		return measured(&schema.Node{Kind: schema.Entities}, path)
	case storePrefix + "Column":
		return describeContainer(schema.Column, fieldType(t, "Values"), path, depth)
	case storePrefix + "List":
		return describeContainer(schema.List, fieldType(t, "Items"), path, depth)
	case storePrefix + "Events":
		return describeContainer(schema.Events, fieldType(t, "New"), path, depth)
	case storePrefix + "Text":
		return form.OfText(), nil
	case storePrefix + "Lists":
		return describeForm(form.Lists, t, path, depth)
	case storePrefix + "Map":
		return describeForm(form.Map, t, path, depth)
	case "sim/ecs.Watch", "sim/ecs.Mirror", "sim/ecs.Pool":
		return nil, fmt.Errorf("%s is an ecs.%s; keep it in the value of an ecs.Cache", path, baseName(t))
	case arrayName:
		return describeContainer(schema.List, t, path, depth)
	}
	switch t.Kind() {
	case reflect.Struct:
		return describeStruct(t, path, depth)
	case reflect.Array:
		elem, err := describe(t.Elem(), path+"[]", depth+1)
		if err != nil {
			return nil, err
		}
		return measured(&schema.Node{Kind: schema.Array, Len: min(t.Len(), schema.MaxSize+1), Elem: elem}, path)
	}
	if kind, ok := scalarKinds[t.Kind()]; ok {
		return schema.Scalar(kind), nil
	}
	return nil, fmt.Errorf("%s is %s; %s", path, t, remedy(t.Kind()))
}

func describeStruct(t reflect.Type, path string, depth int) (*schema.Node, error) {
	if t.PkgPath() == "time" {
		return nil, fmt.Errorf("%s is %s; count ticks in an int64", path, t)
	}
	n := &schema.Node{Kind: schema.Struct, Name: baseName(t)}
	for i := range t.NumField() {
		f := t.Field(i)
		name := engineName(f.Type)
		switch {
		case f.Name == "_" && pointerFree(f.Type), name == derivedName, name == scratchName, onlyCaches(f.Type):
			continue
		case f.PkgPath == module+"sim/ecs" && strings.HasPrefix(name, storePrefix):
			// A container or an Entity: the wrapper adds nothing to its storage.
			if wraps(t) {
				return describe(f.Type, path, depth)
			}
		case max(len(f.Name), len(n.Name)) > schema.MaxNameSize:
			return nil, fmt.Errorf("%s.%s: a name is longer than %d bytes", path, f.Name, schema.MaxNameSize)
		}
		child, err := describeField(f, path+"."+f.Name, depth+1)
		if err != nil {
			return nil, err
		}
		if f.Name == "_" {
			return nil, fmt.Errorf("%s._ holds a container; give it a name, or remove it", path)
		}
		n.Fields = append(n.Fields, schema.Field{Name: f.Name, Node: child})
	}
	var err error
	if n.Renames, err = renamesOf(t, n, path); err != nil {
		return nil, err
	}
	return measured(n, path)
}

// describeForm describes a container that is made of others.
func describeForm(f form.Form, t reflect.Type, path string, depth int) (*schema.Node, error) {
	n, err := describeStruct(t, path, depth)
	if err == nil {
		n.Name = string(f)
	}
	return n, err
}

// describeField gives a field of the engine the form that its tag asks for.
func describeField(f reflect.StructField, path string, depth int) (*schema.Node, error) {
	tag := f.Tag.Get("show")
	if tag == "" || !strings.HasPrefix(f.PkgPath, module+"sim") {
		return describe(f.Type, path, depth)
	}
	n, err := describe(f.Type, path, depth+1)
	if err != nil {
		return nil, err
	}
	n, err = form.Tagged(n, tag)
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return n, nil
}

// wraps reports whether the struct t has exactly one field that is not blank.
func wraps(t reflect.Type) bool {
	named := 0
	for i := range t.NumField() {
		if t.Field(i).Name != "_" {
			named++
		}
	}
	return named == 1
}

func describeContainer(kind schema.Kind, array reflect.Type, path string, depth int) (*schema.Node, error) {
	row := rowType(array)
	elem, err := describe(row, path, depth+1)
	if err != nil {
		return nil, err
	}
	if elem.Plain && countCaches(row) > 0 {
		return nil, fmt.Errorf("%s has a cache in each row; put one cache beside it", path)
	}
	if !elem.Plain || !pointerFree(row) {
		return nil, fmt.Errorf("%s has a container in each row; use an array there, or an ecs.Lists beside it", path)
	}
	return measured(&schema.Node{Kind: kind, Elem: elem}, path)
}

func measured(n *schema.Node, path string) (*schema.Node, error) {
	if !n.Measure() || n.Len > schema.MaxSize {
		return nil, fmt.Errorf("%s is too large: the limits are %d MiB outside containers and %d containers; use an ecs.List",
			path, schema.MaxSize>>20, schema.MaxParts)
	}
	return n, nil
}

func fieldType(t reflect.Type, name string) reflect.Type {
	f, _ := t.FieldByName(name)
	return f.Type
}

// rowType returns T for paged.Array[T].
func rowType(array reflect.Type) reflect.Type { return array.Field(0).Type.Elem() }

// pointerFree reports whether values of t can be copied as bytes.
func pointerFree(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() == 0 || pointerFree(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !pointerFree(t.Field(i).Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() <= reflect.Complex128
}
