package vet

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"
)

const engine = "github.com/lockstep/lockstep"

// enginePackage returns the path within the engine of a package that is part
// of it. The games under examples and tests are not.
func enginePackage(path string) (string, bool) {
	rest, ok := strings.CutPrefix(path, engine+"/")
	isGame := strings.HasPrefix(rest, "examples/") || strings.HasPrefix(rest, "tests/") || strings.Contains(rest, "/testdata/")
	return rest, ok && !isGame
}

// followed reports whether a package gets a summary.
func followed(path string, inModule bool) bool {
	_, isEngine := enginePackage(path)
	return !isEngine && (inModule || path == "command-line-arguments")
}

// follows reports whether the code of obj is in the graph.
func (b *builder) follows(obj types.Object) bool {
	return obj.Pkg() != nil && (obj.Pkg() == b.pkg || b.known[obj.Pkg().Path()])
}

// engineType returns a name such as "fixed.Real" if t is a type of the engine,
// or a pointer to one.
func engineType(t types.Type) string {
	if named := namedOf(t); named != nil && named.Obj().Pkg() != nil {
		if pkg, ok := enginePackage(named.Obj().Pkg().Path()); ok {
			return pkg + "." + named.Obj().Name()
		}
	}
	return ""
}

// namedOf returns the named type that t is or points to, or nil.
func namedOf(t types.Type) *types.Named {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

// shape returns the underlying type of t, or for a type parameter that of the
// first type in its constraint. It is nil if t is.
func shape(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	if iface, ok := t.Underlying().(*types.Interface); ok {
		for embedded := range iface.EmbeddedTypes() {
			if union, ok := embedded.(*types.Union); ok {
				embedded = union.Term(0).Type()
			}
			if s := shape(embedded); !types.IsInterface(s) {
				return s
			}
		}
	}
	return t.Underlying()
}

func is[T types.Type](t types.Type) bool {
	_, ok := shape(t).(T)
	return ok
}

func isField(obj types.Object) bool {
	v, ok := obj.(*types.Var)
	return ok && v.IsField()
}

func isPackageLevel(obj types.Object) bool {
	return obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope()
}

func isPackageValue(obj types.Object) bool {
	switch obj.(type) {
	case *types.Var, *types.Const:
		return isPackageLevel(obj)
	}
	return false
}

// memberName is "Name" for a function and "Type.Name" for a method.
func memberName(fn *types.Func) string {
	if recv := fn.Signature().Recv(); recv != nil {
		if named := namedOf(recv.Type()); named != nil {
			return named.Obj().Name() + "." + fn.Name()
		}
	}
	return fn.Name()
}

func shortName(fn *types.Func) string { return fn.Pkg().Name() + "." + memberName(fn) }

// interfaceOf returns the interface that fn is a method of, or nil.
func interfaceOf(fn *types.Func) *types.Interface {
	if recv := fn.Signature().Recv(); recv != nil {
		iface, _ := recv.Type().Underlying().(*types.Interface)
		return iface
	}
	return nil
}

func (b *builder) funcKey(fn *types.Func) string {
	return "func " + fn.Pkg().Path() + "." + memberName(fn)
}

func (b *builder) literalKey(lit *ast.FuncLit) string {
	return "func " + b.fset.PositionFor(lit.Pos(), false).String()
}

// valueKey is the key of a variable, a constant or a type.
func (b *builder) valueKey(obj types.Object) string {
	if isPackageLevel(obj) {
		return obj.Pkg().Path() + "." + obj.Name()
	}
	if b.locals[obj] == "" {
		b.locals[obj] = fmt.Sprintf("%s.%s#%d", b.pkg.Path(), obj.Name(), len(b.locals))
	}
	return b.locals[obj]
}

// signatureKey stands for all functions that a call through a value or an
// interface might run: those with these parameters.
func signatureKey(sig *types.Signature) string {
	key := "any func"
	for p := range sig.Params().Variables() {
		key += " " + types.TypeString(types.Unalias(p.Type()), nil)
	}
	return key
}

// A field is known by its name alone, so that it survives conversions.
func fieldKey(field types.Object) string { return "field " + field.Name() }

func paramKey(fn string, i int) string  { return fmt.Sprintf("parameter %d of %s", i, fn) }
func writesKey(fn string, i int) string { return fmt.Sprintf("writes %d of %s", i, fn) }
func receiverKey(fn string) string      { return "receiver of " + fn }
func resultKey(fn string) string        { return "result of " + fn }

// reference returns the keys of what id names. A silenced line names nothing.
func (b *builder) reference(id *ast.Ident) []string {
	obj := b.info.Uses[id]
	if obj == nil || b.isSilenced(id.Pos()) {
		return nil
	}
	switch obj := obj.(type) {
	case *types.Func:
		if iface := interfaceOf(obj); iface != nil {
			return []string{b.dispatchKey(iface, obj)}
		}
		if b.follows(obj) {
			return []string{b.funcKey(obj)}
		}
	case *types.Var, *types.Const:
		if isField(obj) {
			return []string{fieldKey(obj)}
		}
		if b.follows(obj) {
			return []string{b.valueKey(obj)}
		}
	}
	return nil
}

func (b *builder) dispatchKey(iface *types.Interface, method *types.Func) string {
	var names []string
	for m := range iface.Methods() {
		names = append(names, m.Name())
	}
	n := b.node(fmt.Sprint("dispatch ", method.Name(), " of ", names), dispatch)
	n.Name, n.Methods = method.Name(), names
	return n.Key
}

// typeKeys returns the types with methods that a value of type t consists of.
func (b *builder) typeKeys(t types.Type) (keys []string) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if b.follows(t.Obj()) && !types.IsInterface(t) && (t.NumMethods() > 0 || is[*types.Struct](t)) {
			keys = append(keys, "type "+b.valueKey(t.Obj()))
		}
		for arg := range t.TypeArgs().Types() {
			keys = append(keys, b.typeKeys(arg)...)
		}
	case interface{ Elem() types.Type }:
		return b.typeKeys(t.Elem())
	}
	return keys
}

// declareType records which function each method of a type is.
func (b *builder) declareType(obj types.Object) {
	n := b.node("type "+b.valueKey(obj), namedType)
	for selection := range types.NewMethodSet(types.NewPointer(obj.Type())).Methods() {
		method := selection.Obj().(*types.Func)
		n.Methods = append(n.Methods, method.Name())
		if iface := interfaceOf(method); iface != nil {
			n.Bodies = append(n.Bodies, b.dispatchKey(iface, method))
		} else {
			n.Bodies = append(n.Bodies, b.funcKey(method))
		}
	}
}
