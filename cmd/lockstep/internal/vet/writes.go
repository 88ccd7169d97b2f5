package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
)

// findAliases records what each local variable may be a copy of, or point into.
func (b *builder) findAliases(file *ast.File) {
	for x := range ast.Preorder(file) {
		eachAssignment(x, func(dst, src ast.Expr) {
			id, ok := dst.(*ast.Ident)
			if !ok {
				return
			}
			v, isVar := b.info.ObjectOf(id).(*types.Var)
			if p, ok := b.pathOf(src); ok && isVar && p.root != v {
				if _, ranges := x.(*ast.RangeStmt); ranges && !is[*types.Array](b.info.TypeOf(src)) {
					p.derefs++
				}
				b.aliases[v] = append(b.aliases[v], p)
			}
		})
	}
}

// checkWrites reports the writes of x that a rollback would not undo.
func (b *builder) checkWrites(x ast.Node) {
	if _, declares := x.(*ast.ValueSpec); !declares {
		eachAssignment(x, func(dst, _ ast.Expr) { b.write(dst, 0, written) })
	}
	switch x := x.(type) {
	case *ast.IncDecStmt:
		b.write(x.X, 0, written)
	case *ast.CallExpr:
		s, _ := b.siteOf(x)
		switch s.builtin() {
		case "clear", "copy", "delete":
			b.write(x.Args[0], 1, written)
		case "append":
			if reused, ok := ast.Unparen(x.Args[0]).(*ast.SliceExpr); ok && !reused.Slice3 {
				b.write(reused, 1, written)
			}
		}
		if fn := s.static(); fn != nil {
			for i, args := range s.args {
				if key := b.writesThrough(fn, i); key != "" && len(args) == 1 {
					b.write(args[0], derefsOf(s.params[i].Type(), b.info.TypeOf(args[0])), key)
				}
			}
		}
	}
}

// derefsOf says how far from an argument a write through its parameter lands.
// A method may take its receiver's address without showing it.
func derefsOf(param, arg types.Type) int {
	if is[*types.Pointer](param) && !is[*types.Pointer](arg) {
		return 0
	}
	return 1
}

// mutators matches the functions of the standard library and the engine that
// write through their receiver, or else through their first parameter.
var mutators = regexp.MustCompile(`^(` +
	`sync/atomic\.(\w+\.)?(Add|And|CompareAndSwap|Or|Store|Swap)\w*` +
	`|sync\.Map\.(Clear|Compare\w+|Delete|Load\w+|Store|Swap)` +
	`|(bytes\.Buffer|strings\.Builder)\.(Grow|Next|Read\w*|Reset|Truncate|Write\w*)` +
	`|container/list\.List\.(Init|Insert\w+|Move\w+|Push\w+|Remove)|container/heap\.\w+` +
	`|slices\.(Compact\w*|Delete\w*|Insert|Replace|Reverse|Sort|SortFunc|SortStableFunc)` +
	`|sort\.(Ints|Slice|SliceStable|Sort|Stable|Strings)|maps\.(Copy|DeleteFunc|Insert)` +
	`|` + regexp.QuoteMeta(engine) + `/sim(` +
	`\.(Copy|Decode|Despawn\w*|Rand\.\w+)` +
	`|/ecs\.(Join\d?|Cache\.Get|Mirror\.Update|Watch\.Update)` +
	`|/\w+\.\w+\.(Advance|Append|Clear|Delete|Despawn|Each|Insert|MarkDirty|Propagate|Put|Remove|Reparent\w*|Send|Set\w*|Spawn|Teleport|Truncate)` +
	`))$`)

// writesThrough returns the key that leads to written if fn writes through
// parameter i, or "" if it is known not to.
func (b *builder) writesThrough(fn *types.Func, i int) string {
	if b.follows(fn) {
		return writesKey(b.funcKey(fn), i)
	}
	recv := fn.Signature().Recv()
	if (recv == nil && i == 1 || recv != nil && i == 0 && is[*types.Pointer](recv.Type())) && mutators.MatchString(fullName(fn)) {
		return written
	}
	if p := parameters(fn.Signature())[i]; i > 0 && is[*types.Pointer](p.Type()) && engineType(p.Type()) == "sim/ecs.Cursor" {
		return written
	}
	return ""
}

// write records a write to the place that lies derefs pointers beyond e. It
// happens if the key leads to written.
func (b *builder) write(e ast.Expr, derefs int, key string) {
	if p, ok := b.pathOf(e); ok {
		p.derefs += derefs
		b.writePath(e.Pos(), p, b.fieldsOf(e), key, map[*types.Var]bool{})
	}
}

// writePath is write for a path. fields are those selected from its root, if known.
func (b *builder) writePath(pos token.Pos, p path, fields, key string, seen map[*types.Var]bool) {
	if seen[p.root] || p.root.Name() == "_" || b.isSilenced(pos) {
		return
	}
	seen[p.root] = true
	here := b.scope()
	if p.root == loadedData {
		if p.derefs > 0 {
			b.report(here.node, pos, fault{IfWrites: key}, "write to the match's read-only data, which no rollback undoes; copy that part into the world")
		}
		return
	}
	if isPackageLevel(p.root) {
		b.assigned(p.root, fields, pos, key, false)
		b.report(here.node, pos, fault{IfWrites: key}, "write to package variable %s, which no rollback undoes; keep it in the world", p.root.Name())
		return
	}
	for _, owner := range slices.Backward(b.scopes) {
		if !owner.declares(p.root) {
			continue
		}
		if owner != here {
			b.report(here.node, pos, fault{IfWrites: key, Unless: owner.node.Key}, "write to %s, which outlives the tick; keep it in the world", p.root.Name())
		}
		if i := slices.Index(owner.params, p.root); i >= 0 && p.derefs > 0 {
			b.node(writesKey(owner.node.Key, i), global).add(key)
			if i == 0 {
				b.report(b.node(receiverKey(owner.node.Key), global), pos, fault{IfWrites: key},
					"%s writes to its receiver, which outlives the tick; keep that state in the world", owner.node.Name)
			}
		}
		break
	}
	if p.derefs > 0 {
		for _, alias := range b.aliases[p.root] {
			alias.derefs += p.derefs
			b.writePath(pos, alias, "", key, seen)
		}
	}
}

// boundReceiver leads from a method value to the method's writes to its
// receiver, which are faults if the value was made at start-up.
func (b *builder) boundReceiver(e *ast.SelectorExpr) []string {
	selection := b.info.Selections[e]
	if selection == nil || selection.Kind() != types.MethodVal || !b.follows(selection.Obj()) || b.isSilenced(e.Pos()) {
		return nil
	}
	n := b.fresh(bound, receiverKey(b.funcKey(selection.Obj().(*types.Func))))
	if len(b.scopes) > 0 {
		n.Func = b.scope().node.Key
	}
	return []string{n.Key}
}
