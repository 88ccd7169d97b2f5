// Package state copies, hashes, encodes and decodes worlds. Reflection runs
// once per type, to check it and to list where its plain data and its paged
// arrays lie. After that, every operation is a loop over that list.
//
// Package inspect computes the same checksum from a snapshot and its schema,
// without unsafe, and the tests compare the two.
package state

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/lockstep/lockstep/internal/world/hook"
	"github.com/lockstep/lockstep/internal/world/paged"
	"github.com/lockstep/lockstep/internal/world/schema"
)

// Plan is the operations on worlds of type W. It is safe for concurrent use,
// but each operation needs exclusive access to its worlds.
type Plan[W any] struct {
	// Node describes W.
	Node        *schema.Node
	fingerprint uint64
	self        any // the plan itself, so that recent can point at it
	places
	directory
}

// places lists the pieces of a world in field order.
type places struct {
	parts   []part  // the state
	derived []part  // what is copied with it, but not hashed
	values  []value // the structs of package store, inner ones first
	guarded []guarded
	caches  []cache
	hooked  []hooked // outer ones first
}

// hooked is a struct that has hooks.
type hooked struct {
	path   string
	offset uintptr
	hook.Bound
}

// part is a plain value or a paged array.
type part struct {
	path   string
	offset uintptr
	paged  bool
	shape  paged.Shape
	layout *layout      // of the value or of one row
	node   *schema.Node // the same; nil in a derived part
}

func (p *part) memory(world unsafe.Pointer) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(world, p.offset)), p.layout.stride)
}

func (p *part) array(world unsafe.Pointer) *paged.Raw {
	return paged.RawAt(unsafe.Add(world, p.offset))
}

// value is a struct of package store inside a world.
type value struct {
	path   string
	offset uintptr
	typ    reflect.Type
}

// as returns a pointer to the value as the interface T, if it is one.
func as[T any](v value, world unsafe.Pointer) (T, bool) {
	return reflect.TypeAssert[T](reflect.NewAt(v.typ, unsafe.Add(world, v.offset)))
}

// guarded is a container whose scratch part depends on its contents, so that it
// must know when it is overwritten.
type guarded struct {
	offset      uintptr
	overwritten func(container unsafe.Pointer)
}

type overwriter interface {
	Overwriter() func(container unsafe.Pointer)
}

var (
	plans  sync.Map            // reflect.Type to func() (*Plan[W], error)
	recent atomic.Pointer[any] // the *Plan[W] that was looked up last
)

// For returns the plan of W, or why W cannot be a world.
func For[W any]() (*Plan[W], error) {
	if last := recent.Load(); last != nil {
		if plan, ok := (*last).(*Plan[W]); ok {
			return plan, nil
		}
	}
	return lookUp[W]()
}

func lookUp[W any]() (*Plan[W], error) {
	t := reflect.TypeFor[W]()
	build, ok := plans.Load(t)
	if !ok {
		build, _ = plans.LoadOrStore(t, sync.OnceValues(newPlan[W])) //lockstep:ignore it depends on the type alone
	}
	plan, err := build.(func() (*Plan[W], error))()
	if err == nil {
		recent.Store(&plan.self) //lockstep:ignore only a shortcut to the same plan
	}
	return plan, err
}

func newPlan[W any]() (*Plan[W], error) {
	t := reflect.TypeFor[W]()
	if t.Kind() == reflect.Pointer {
		return nil, fmt.Errorf("the world's type is the pointer %s; use %s, and pass a pointer w as it is, not as &w", t, t.Elem())
	}
	node, err := describe(t, rootName(t, "World"), 0)
	if err != nil {
		return nil, err
	}
	if countCaches(t) > schema.MaxParts {
		return nil, fmt.Errorf("%s has more than %d caches; use one cache whose value is an array", rootName(t, "World"), schema.MaxParts)
	}
	p := &Plan[W]{Node: node, fingerprint: node.Fingerprint()}
	p.self = p
	p.walk(t, "", 0, false)
	p.directory = directoryOf(p.values)
	return p, nil
}

func rootName(t reflect.Type, fallback string) string {
	if t.PkgPath() == "" {
		return fallback
	}
	return baseName(t)
}

// walk lists the places of a type that describe has accepted.
func (p *places) walk(t reflect.Type, path string, offset uintptr, derived bool) {
	name := engineName(t)
	switch {
	case name == scratchName:
	case name == cacheName:
		p.caches = append(p.caches, cache{path, offset})
		return
	case name == derivedName:
		p.walk(t.Field(0).Type, path, offset, true)
	case name == arrayName:
		p.add(rowType(t), part{path: path, offset: offset, paged: true}, derived)
	case pointerFree(t) && !holdsNonState(t):
		if t.Size() > 0 {
			p.add(t, part{path: path, offset: offset}, derived)
		}
	case t.Kind() == reflect.Array:
		for i := range t.Len() {
			p.walk(t.Elem(), path+"["+strconv.Itoa(i)+"]", offset+uintptr(i)*t.Elem().Size(), derived)
		}
	case t.Kind() == reflect.Struct:
		if hooks, ok := hook.Of(t); ok {
			p.hooked = append(p.hooked, hooked{path, offset, hooks})
		}
		for i := range t.NumField() {
			f := t.Field(i)
			inner := strings.TrimPrefix(path+"."+f.Name, ".")
			if f.PkgPath == module+"sim/ecs" {
				inner = path
			}
			if f.Name != "_" {
				p.walk(f.Type, inner, offset+f.Offset, derived)
			}
		}
	default:
		panic(fmt.Sprintf("state: %s is %s, which a paged.Derived cannot hold", path, t))
	}
	if t.Kind() == reflect.Struct && strings.HasPrefix(name, storePrefix) {
		v := value{path, offset, t}
		if !derived {
			p.values = append(p.values, v)
		}
		if o, ok := reflect.TypeAssert[overwriter](reflect.Zero(reflect.PointerTo(t))); ok {
			p.guarded = append(p.guarded, guarded{offset, o.Overwriter()})
		}
	}
}

func (p *places) add(t reflect.Type, pt part, derived bool) {
	pt.layout = layoutOf(t)
	pt.shape = paged.Shape{Stride: pt.layout.stride, Shift: paged.ShiftFor(pt.layout.size)}
	if derived {
		p.derived = append(p.derived, pt)
		return
	}
	// The whole world was described without error, so its parts are too.
	pt.node, _ = describe(t, pt.path, 0)
	p.parts = append(p.parts, pt)
}

// holdsNonState reports whether t has a part that is marked as derived or scratch.
func holdsNonState(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return holdsNonState(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if f := t.Field(i); f.Name != "_" && holdsNonState(f.Type) {
				return true
			}
		}
	}
	name := engineName(t)
	return name == derivedName || name == scratchName
}

// Copy makes dst equal to src. It skips the pages that they already share.
func (p *Plan[W]) Copy(dst, src *W) {
	if dst != src {
		p.copy(unsafe.Pointer(dst), unsafe.Pointer(src), nil, nil)
		p.sealed(unsafe.Pointer(src))
	}
}

// copy makes the world dst equal to src. With pools, one for each part and then for
// each derived one, its arrays may be shared with those of like, unless that is nil.
func (p *places) copy(dst, src, like unsafe.Pointer, pools []paged.Pool) {
	for _, g := range p.guarded {
		g.overwritten(unsafe.Add(dst, g.offset))
	}
	for group, parts := range [...][]part{p.parts, p.derived} {
		for i := range parts {
			switch pt, pool := &parts[i], group*len(p.parts)+i; {
			case !pt.paged:
				copy(pt.memory(dst), pt.memory(src))
			case pt.array(dst).SamePage(pt.array(src)):
			case pools == nil:
				pt.array(dst).CopyFrom(pt.shape, pt.array(src))
			case like == nil:
				pools[pool].Keep(pt.shape, pt.array(dst), pt.array(src), nil)
			default:
				pools[pool].Keep(pt.shape, pt.array(dst), pt.array(src), pt.array(like))
			}
		}
	}
}

// Bytes returns the memory that a snapshot of w needs, if it shares none.
func (p *Plan[W]) Bytes(w *W) int64 {
	total := int64(unsafe.Sizeof(*w))
	for _, parts := range [...][]part{p.parts, p.derived} {
		for i := range parts {
			if pt := &parts[i]; pt.paged {
				total += int64(pt.array(unsafe.Pointer(w)).Cap()) * int64(pt.shape.Stride)
			}
		}
	}
	return total
}
