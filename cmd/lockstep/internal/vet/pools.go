package vet

import (
	"go/ast"
	"go/types"
	"slices"
)

const pooled = "sync.Pool.Get returns what another tick or world left, or something new; " +
	"reset the value in the next statement, or keep it in the world"

// isResetAtOnce recognises a use of a pool's Get whose value is emptied before
// anything can read it: cut to [:0], or reset by the next statement but a defer.
func (b *builder) isResetAtOnce(stack []ast.Node) bool {
	for i := len(stack) - 1; i > 0; i-- {
		switch x := stack[i].(type) {
		case *ast.SliceExpr:
			return b.isEmptied(x)
		case *ast.AssignStmt:
			rest := statementsAfter(x, stack[i-1])
			next := slices.IndexFunc(rest, func(s ast.Stmt) bool { _, defers := s.(*ast.DeferStmt); return !defers })
			return next >= 0 && b.resets(rest[next], x.Lhs[0])
		case ast.Stmt:
			return false
		}
	}
	return false
}

func statementsAfter(s ast.Stmt, parent ast.Node) []ast.Stmt {
	var list []ast.Stmt
	switch parent := parent.(type) {
	case *ast.BlockStmt:
		list = parent.List
	case *ast.CaseClause:
		list = parent.Body
	}
	return list[slices.Index(list, s)+1:]
}

func (b *builder) isEmptied(e *ast.SliceExpr) bool {
	return e.High != nil && b.info.Types[e.High].Value != nil && b.info.Types[e.High].Value.String() == "0"
}

// resets recognises v.Reset(), clear(v), *v = T{} and x := (*v)[:0].
func (b *builder) resets(s ast.Stmt, v ast.Expr) bool {
	isWhole := func(e ast.Expr) bool {
		e = ast.Unparen(e)
		if star, ok := e.(*ast.StarExpr); ok {
			e = star.X
		}
		return sameText(e, v)
	}
	switch s := s.(type) {
	case *ast.ExprStmt:
		if call, ok := s.X.(*ast.CallExpr); ok {
			site, _ := b.siteOf(call)
			if fn, ok := site.callee.(*types.Func); ok {
				return (fn.Name() == "Reset" || fn.Name() == "reset") && slices.ContainsFunc(site.args[0], isWhole)
			}
			return site.builtin() == "clear" && isWhole(call.Args[0])
		}
	case *ast.AssignStmt:
		switch value := s.Rhs[0].(type) {
		case *ast.CompositeLit:
			return isWhole(s.Lhs[0])
		case *ast.SliceExpr:
			return b.isEmptied(value) && isWhole(value.X)
		}
	}
	return false
}
