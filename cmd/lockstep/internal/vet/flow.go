package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// This file follows functions as values: through the variables, containers and
// start-up code that lie between a system and the Step field of a game.

// carries reports whether a value of type t can hold a function.
func (b *builder) carries(t types.Type) bool {
	if t == nil {
		return false
	}
	result, ok := b.carrying[t]
	if !ok {
		result = holdsFunc(t, map[types.Type]bool{})
		b.carrying[t] = result
	}
	return result
}

func holdsFunc(t types.Type, seen map[types.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	var parts []types.Type
	switch u := t.Underlying().(type) {
	case *types.Signature, *types.Interface:
		return true
	case *types.Struct:
		// Of the engine's structs, only those of package sim keep a game's functions.
		if name := engineType(t); name == "" || strings.HasPrefix(name, "sim.") {
			for field := range u.Fields() {
				parts = append(parts, field.Type())
			}
		}
	case *types.Tuple:
		for v := range u.Variables() {
			parts = append(parts, v.Type())
		}
	case *types.Map:
		parts = append(parts, u.Key(), u.Elem())
	case interface{ Elem() types.Type }:
		parts = append(parts, u.Elem())
	}
	return slices.ContainsFunc(parts, func(t types.Type) bool { return holdsFunc(t, seen) })
}

// flow returns the keys of all that the values of list may hold.
func (b *builder) flow(list ...ast.Expr) (keys []string) {
	for _, e := range list {
		t := b.info.TypeOf(e)
		keys = append(keys, b.typeKeys(t)...)
		if b.carries(t) {
			keys = append(keys, b.contents(e)...)
		}
	}
	return keys
}

func (b *builder) contents(e ast.Expr) []string {
	switch e := e.(type) {
	case *ast.Ident:
		keys := b.reference(e)
		for t := range b.info.Instances[e].TypeArgs.Types() {
			keys = append(keys, b.typeKeys(t)...)
		}
		if fn, ok := b.info.Uses[e].(*types.Func); ok && forbidden(fn) != "" {
			n := b.fresh(global)
			b.report(n, e.Pos(), fault{}, "%s", forbidden(fn))
			keys = append(keys, n.Key)
		}
		return keys
	case *ast.SelectorExpr:
		return slices.Concat(b.flow(e.X), b.contents(e.Sel), b.boundReceiver(e))
	case *ast.FuncLit:
		return []string{b.literalKey(e)}
	case *ast.CompositeLit:
		return b.composite(e)
	case *ast.CallExpr:
		return b.result(e)
	}
	if x := operand(e); x != nil {
		return b.flow(x)
	}
	return nil
}

// operand returns the expression that e is a part or another view of, or nil.
func operand(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return e.X
	case *ast.StarExpr:
		return e.X
	case *ast.UnaryExpr:
		return e.X
	case *ast.IndexExpr:
		return e.X
	case *ast.IndexListExpr:
		return e.X
	case *ast.SliceExpr:
		return e.X
	case *ast.TypeAssertExpr:
		return e.X
	}
	return nil
}

// eachField calls f for each field that a struct literal sets. It reports
// whether lit is a struct literal.
func (b *builder) eachField(lit *ast.CompositeLit, f func(field types.Object, value ast.Expr)) bool {
	t := shape(b.info.TypeOf(lit))
	if p, ok := t.(*types.Pointer); ok {
		t = shape(p.Elem())
	}
	s, ok := t.(*types.Struct)
	for i := 0; ok && i < len(lit.Elts); i++ {
		if kv, keyed := lit.Elts[i].(*ast.KeyValueExpr); keyed {
			f(b.info.Uses[kv.Key.(*ast.Ident)], kv.Value)
		} else {
			f(s.Field(i), lit.Elts[i])
		}
	}
	return ok
}

func (b *builder) composite(lit *ast.CompositeLit) (keys []string) {
	if engineType(b.info.TypeOf(lit)) == "sim.Game" {
		return nil // its entries are roots, and Predict is free to guess as it likes
	}
	if b.eachField(lit, func(field types.Object, value ast.Expr) {
		keys = append(keys, b.guard(field, b.flow(value))...)
	}) {
		return keys
	}
	for _, e := range lit.Elts {
		if kv, ok := e.(*ast.KeyValueExpr); ok {
			keys = append(keys, b.flow(kv.Key, kv.Value)...)
		} else {
			keys = append(keys, b.flow(e)...)
		}
	}
	return keys
}

// guard makes values count only if the simulation reads field, so that a table
// may hold a unit's Think beside its Draw. An embedded field is read without
// being named, and one of the engine or the standard library out of sight.
func (b *builder) guard(field types.Object, values []string) []string {
	if len(values) == 0 || !b.follows(field) || field.(*types.Var).Embedded() {
		return values
	}
	n := b.fresh(guarded, values...)
	n.Guard = fieldKey(field)
	return []string{n.Key}
}

// setEntry makes values roots if field is an entry of a sim.Game, and reports
// whether it is one.
func (b *builder) setEntry(field types.Object, values []string) bool {
	if field.Pkg().Path() != engine+"/sim" || !slices.Contains(entries, field.Name()) {
		return false
	}
	b.node(entryKey(field.Name()), global).add(values...)
	return true
}

// store records that the place dst may hold values.
func (b *builder) store(dst ast.Expr, values []string) {
	if len(values) == 0 {
		return
	}
	switch dst := dst.(type) {
	case *ast.Ident:
		if v, ok := b.info.ObjectOf(dst).(*types.Var); ok && b.carries(v.Type()) {
			b.variable(v).add(values...)
		}
	case *ast.SelectorExpr:
		if field := b.info.Uses[dst.Sel]; !isField(field) {
			b.store(dst.Sel, values)
		} else if _, ok := b.pathOf(dst.X); ok {
			b.store(dst.X, b.guard(field, values))
		} else { // the struct has no name, so it may be any with this field
			b.node(fieldKey(field), global).add(values...)
		}
	default:
		if x := operand(dst); x != nil {
			b.store(x, values)
		}
	}
}

func (b *builder) variable(v types.Object) *node {
	if isPackageLevel(v) {
		return b.node(b.valueKey(v), global)
	}
	return b.node(b.valueKey(v), local)
}

// shares reports whether a store through a copy of a t shows in the original.
func (b *builder) shares(t types.Type) bool {
	return b.carries(t) && (is[*types.Pointer](t) || is[*types.Map](t) || is[*types.Interface](t))
}

func (b *builder) assign(dst, src ast.Expr) {
	if !b.carries(b.info.TypeOf(dst)) {
		return
	}
	values := b.flow(src)
	if s, ok := ast.Unparen(dst).(*ast.SelectorExpr); ok && isField(b.info.Uses[s.Sel]) && b.setEntry(b.info.Uses[s.Sel], values) {
		return
	}
	b.store(dst, values)
	if id, ok := dst.(*ast.Ident); ok {
		if v := b.info.ObjectOf(id); v != nil && b.shares(v.Type()) {
			b.store(src, []string{b.valueKey(v)})
		}
	}
}

// eachAssignment calls f for each place that x assigns to, with the expression
// that its value is, or is a part of.
func eachAssignment(x ast.Node, f func(dst, src ast.Expr)) {
	switch x := x.(type) {
	case *ast.AssignStmt:
		for i, dst := range x.Lhs {
			f(dst, x.Rhs[min(i, len(x.Rhs)-1)])
		}
	case *ast.ValueSpec:
		for i := 0; i < len(x.Names) && len(x.Values) > 0; i++ {
			f(x.Names[i], x.Values[min(i, len(x.Values)-1)])
		}
	case *ast.RangeStmt:
		for _, dst := range []ast.Expr{x.Key, x.Value} {
			if dst != nil {
				f(dst, x.X)
			}
		}
	}
}

// trackValues records where x itself, apart from its children, moves values.
func (b *builder) trackValues(x ast.Node) {
	eachAssignment(x, b.assign)
	switch x := x.(type) {
	case *ast.TypeSpec:
		b.declareType(b.info.Defs[x.Name])
	case *ast.SendStmt:
		b.store(x.Chan, b.flow(x.Value))
	case *ast.TypeSwitchStmt:
		eachAssignment(x.Assign, func(_, src ast.Expr) {
			for _, clause := range x.Body.List {
				if v := b.info.Implicits[clause]; v != nil {
					b.variable(v).add(b.flow(operand(ast.Unparen(src)))...)
				}
			}
		})
	case *ast.ReturnStmt:
		if values := b.flow(x.Results...); len(values) > 0 {
			b.node(resultKey(b.scope().node.Key), local).add(values...)
		}
	case *ast.CompositeLit:
		if engineType(b.info.TypeOf(x)) == "sim.Game" {
			b.eachField(x, func(field types.Object, value ast.Expr) { b.setEntry(field, b.flow(value)) })
		}
	case *ast.CallExpr:
		b.trackCall(x)
	}
}

func (b *builder) scope() *scope { return b.scopes[len(b.scopes)-1] }

// A path is a variable and how many pointers lead from it to a place; taking
// an address counts as minus one.
type path struct {
	root   *types.Var
	derefs int
}

// pathOf returns the path to the place that e names, if it starts at a variable.
func (b *builder) pathOf(e ast.Expr) (path, bool) {
	x, derefs := operand(e), 0
	switch e := e.(type) {
	case *ast.Ident:
		v, ok := b.info.ObjectOf(e).(*types.Var)
		return path{root: v}, ok
	case *ast.SelectorExpr:
		selection := b.info.Selections[e]
		if selection == nil {
			return b.pathOf(e.Sel)
		}
		x = e.X
		if selection.Indirect() {
			derefs = 1
		}
	case *ast.CallExpr:
		if b.calls(e, "sim.Loader.From") {
			return path{root: loadedData}, true
		}
	case *ast.StarExpr:
		derefs = 1
	case *ast.IndexExpr:
		if !is[*types.Array](b.info.TypeOf(x)) {
			derefs = 1
		}
	case *ast.SliceExpr:
		if is[*types.Array](b.info.TypeOf(x)) {
			derefs = -1
		}
	case *ast.UnaryExpr:
		if e.Op != token.AND {
			return path{}, false
		}
		derefs = -1
	}
	if x == nil {
		return path{}, false
	}
	p, ok := b.pathOf(x)
	p.derefs += derefs
	return p, ok
}
