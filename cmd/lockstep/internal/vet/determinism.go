package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

const (
	goroutine = "starts a goroutine, whose timing differs from run to run; use parallel systems in a sim.Schedule"
	receives  = "channel receive, which other peers and a rollback do not get; use an input or a command"
)

func fullName(fn *types.Func) string {
	if fn.Pkg() == nil {
		return fn.Name()
	}
	return fn.Pkg().Path() + "." + memberName(fn)
}

// forbidden says why the simulation must not use fn, or returns "".
func forbidden(fn *types.Func) string {
	if fn.Pkg() == nil {
		return ""
	}
	switch pkg := fn.Pkg().Path(); pkg {
	case "math/rand", "math/rand/v2", "crypto/rand", "hash/maphash":
		return pkg + " is not part of the world; use a sim.Rand that is"
	case engine + "/view":
		return "package view computes with floats; it is for drawing only"
	}
	switch fullName(fn) {
	case "time.Now", "time.Since", "time.Until", "time.Sleep", "time.After", "time.AfterFunc",
		"time.Tick", "time.NewTicker", "time.NewTimer", "context.WithTimeout", "context.WithDeadline":
		return shortName(fn) + " depends on the clock; count ticks"
	case "maps.All", "maps.Keys", "maps.Values", "sync.Map.Range",
		"reflect.Value.MapKeys", "reflect.Value.MapRange":
		return shortName(fn) + " " + mapOrder
	case "os.Getenv", "os.LookupEnv", "os.Environ", "os.ExpandEnv", "os.Getpid", "os.Hostname",
		"runtime.NumCPU", "runtime.GOMAXPROCS", "runtime.NumGoroutine":
		return shortName(fn) + " differs between machines; use Match.Settings"
	case engine + "/sim.Loader.Load":
		return shortName(fn) + " may read files; use From, with the Data of the match or the tick"
	case "sync.Pool.Get":
		return pooled
	case "sync.WaitGroup.Go", "context.AfterFunc":
		return shortName(fn) + " " + goroutine
	}
	return ""
}

// checkDeterminism reports to n what makes x differ between runs or machines.
func (b *builder) checkDeterminism(n *node, x ast.Node, stack []ast.Node) {
	switch x := x.(type) {
	case *ast.RangeStmt:
		b.checkMapRange(n, x, stack)
		if is[*types.Chan](b.info.TypeOf(x.X)) {
			b.report(n, x.Pos(), fault{}, receives)
		}
	case *ast.SendStmt:
		if !isSelectCase(x, stack) {
			b.report(n, x.Arrow, fault{}, "channel send, which a rollback repeats and cannot take back; use an ecs.Events in the world")
		}
	case *ast.UnaryExpr:
		if x.Op == token.ARROW && !isSelectCase(x, stack) {
			b.report(n, x.Pos(), fault{}, receives)
		}
	case *ast.GoStmt:
		b.report(n, x.Pos(), fault{}, "go %s", goroutine)
	case *ast.SelectStmt:
		b.report(n, x.Pos(), fault{}, "select depends on timing and chooses at random")
	case *ast.Ident:
		b.checkUse(n, x, stack)
	}
	// Constant expressions are exact, so only their outermost value matters.
	if e, ok := x.(ast.Expr); ok && b.info.Types[e].IsValue() && isFloat(b.info.TypeOf(e)) && !b.inConstant(stack) {
		b.report(n, e.Pos(), fault{}, "floating-point results differ between machines; use fixed.Real")
	}
}

func (b *builder) checkUse(n *node, id *ast.Ident, stack []ast.Node) {
	if fn, ok := b.info.Uses[id].(*types.Func); ok && forbidden(fn) != "" && !b.isSortedAtOnce(fn, stack) &&
		!(forbidden(fn) == pooled && b.isResetAtOnce(stack)) {
		b.report(n, id.Pos(), fault{}, "%s", forbidden(fn))
	}
}

// isSelectCase reports whether x heads a case of a select, which has its own finding.
func isSelectCase(x ast.Node, stack []ast.Node) bool {
	return slices.ContainsFunc(stack, func(outer ast.Node) bool {
		c, ok := outer.(*ast.CommClause)
		return ok && x.Pos() < c.Colon
	})
}

// isSortedAtOnce recognises the use of fn in slices.Sorted(maps.Keys(m)).
func (b *builder) isSortedAtOnce(fn *types.Func, stack []ast.Node) bool {
	if fn.Pkg().Path() != "maps" || len(stack) < 3 {
		return false
	}
	outer, ok := stack[len(stack)-3].(*ast.CallExpr)
	if !ok {
		return false
	}
	callee := typeutil.StaticCallee(b.info, outer)
	return callee != nil && fullName(callee) == "slices.Sorted"
}

func (b *builder) inConstant(stack []ast.Node) bool {
	return slices.ContainsFunc(stack, func(x ast.Node) bool {
		e, ok := x.(ast.Expr)
		return ok && b.info.Types[e].Value != nil
	})
}

func isFloat(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&(types.IsFloat|types.IsComplex) != 0 && t.Info()&types.IsUntyped == 0
	case *types.Tuple:
		for v := range t.Variables() {
			if isFloat(v.Type()) {
				return true
			}
		}
	}
	return false
}
