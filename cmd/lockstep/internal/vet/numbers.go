package vet

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// unit returns "Real" or "Angle" if e has that type, and "" otherwise.
func (b *builder) unit(e ast.Expr) string {
	t := b.info.TypeOf(e)
	if name := engineType(t); (name == "fixed.Real" || name == "fixed.Angle") && !is[*types.Pointer](t) {
		return strings.TrimPrefix(name, "fixed.")
	}
	return ""
}

// checkNumbers reports to n what compiles, and is the same everywhere, but is
// not the number that its author meant.
func (b *builder) checkNumbers(n *node, x ast.Node, stack []ast.Node) {
	if b.pkg.Path() == engine+"/fixed" {
		return // raw bits are its trade
	}
	switch x := x.(type) {
	case *ast.BinaryExpr:
		b.checkProduct(n, x.OpPos, x.Op, x.X, x.Y)
	case *ast.AssignStmt:
		b.checkProduct(n, x.TokPos, x.Tok, x.Lhs[0], x.Rhs[0])
	case *ast.IncDecStmt:
		if unit := b.unit(x.X); unit != "" {
			b.report(n, x.TokPos, fault{}, "%s changes a fixed.%s by 2^-32; add or subtract a multiple of %s", x.Tok, unit, whole(unit))
		}
	case *ast.CompositeLit:
		b.checkScale(n, x, stack)
	}
	e, ok := x.(ast.Expr)
	if !ok || b.unit(e) == "" {
		return
	}
	if v := b.info.Types[e].Value; v != nil && constant.Sign(v) != 0 && b.isUntyped(e) && b.wantsQuantity(stack[len(stack)-1], e) {
		advice := "multiply it by fixed.One, or use fixed.Ratio"
		if b.unit(e) == "Angle" {
			advice = "use a fraction of fixed.Turn, or fixed.Degrees"
		}
		b.report(n, e.Pos(), fault{}, "bare number %s as a fixed.%s counts steps of 2^-32; %s", types.ExprString(e), b.unit(e), advice)
	}
}

func whole(unit string) string {
	if unit == "Angle" {
		return "fixed.Turn"
	}
	return "fixed.One"
}

func (b *builder) checkProduct(n *node, pos token.Pos, op token.Token, x, y ast.Expr) {
	unit := b.unit(x)
	if unit == "" || b.isCount(x) || b.isCount(y) {
		return
	}
	switch {
	case op == token.MUL || op == token.MUL_ASSIGN:
		b.report(n, pos, fault{}, "%s between two fixed.%s quantities multiplies their raw bits; use Mul", op, unit)
	case (op == token.QUO || op == token.QUO_ASSIGN) && unit == "Real": // a quotient of angles counts sectors
		b.report(n, pos, fault{}, "%s between two fixed.Real quantities divides their raw bits; use Div", op)
	}
}

// madeOf reports whether e is arithmetic on operands that all satisfy leaf.
func (b *builder) madeOf(e ast.Expr, leaf func(ast.Expr) bool) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return e.Op != token.ARROW && b.madeOf(e.X, leaf)
	case *ast.BinaryExpr:
		return b.madeOf(e.X, leaf) && (e.Op == token.SHL || e.Op == token.SHR || b.madeOf(e.Y, leaf))
	case *ast.CallExpr:
		if s, _ := b.siteOf(e); s.builtin() == "min" || s.builtin() == "max" {
			return !slices.ContainsFunc(e.Args, func(arg ast.Expr) bool { return !b.madeOf(arg, leaf) })
		}
	}
	return leaf(ast.Unparen(e))
}

// isUntyped reports whether e is a number that takes its type from its context.
func (b *builder) isUntyped(e ast.Expr) bool {
	return b.madeOf(e, func(e ast.Expr) bool {
		switch e := e.(type) {
		case *ast.BasicLit:
			return true
		case *ast.SelectorExpr:
			return b.isUntyped(e.Sel)
		case *ast.Ident:
			if c, ok := b.info.Uses[e].(*types.Const); ok {
				basic, ok := c.Type().(*types.Basic)
				return ok && basic.Info()&types.IsUntyped != 0
			}
		}
		return false
	})
}

// isCount reports whether e is a plain factor, as are 3 in 3*fixed.One and
// fixed.Real(n) in speed*fixed.Real(n).
func (b *builder) isCount(e ast.Expr) bool {
	return b.madeOf(e, func(e ast.Expr) bool {
		if conversion, ok := e.(*ast.CallExpr); ok && b.info.Types[conversion.Fun].IsType() {
			return b.unit(conversion.Args[0]) == "" || b.isCount(conversion.Args[0])
		}
		return b.isUntyped(e)
	})
}

// wantsQuantity reports whether parent takes its child e for a quantity, and
// not for a factor, a mask or deliberate raw bits.
func (b *builder) wantsQuantity(parent ast.Node, e ast.Expr) bool {
	if outer, ok := parent.(ast.Expr); ok && b.unit(outer) != "" && b.isCount(outer) {
		return false // e is a part of a larger number, or is being converted
	}
	op := token.ASSIGN
	switch parent := parent.(type) {
	case *ast.BinaryExpr:
		op = parent.Op
		if op == token.QUO && e == parent.X {
			return true
		}
	case *ast.AssignStmt:
		op = parent.Tok
	}
	switch op {
	case token.MUL, token.MUL_ASSIGN, token.QUO, token.QUO_ASSIGN, token.SHL, token.SHL_ASSIGN, token.SHR, token.SHR_ASSIGN,
		token.AND, token.AND_ASSIGN, token.OR, token.OR_ASSIGN, token.XOR, token.XOR_ASSIGN, token.AND_NOT, token.AND_NOT_ASSIGN:
		return false
	}
	return true
}

func (b *builder) checkScale(n *node, lit *ast.CompositeLit, stack []ast.Node) {
	name, _ := strings.CutPrefix(engineType(b.info.TypeOf(lit)), "sim/transform.")
	if name != "Transform2" && name != "Transform3" || len(lit.Elts) == 0 && isPlaceholder(stack) {
		return
	}
	scaled := false
	b.eachField(lit, func(field types.Object, _ ast.Expr) { scaled = scaled || field.Name() == "Scale" })
	if !scaled {
		b.report(n, lit.Pos(), fault{}, "a %s without a Scale has scale 0; set it, or start from transform.%s", name, constructor[name])
	}
}

var constructor = map[string]string{"Transform2": "At", "Transform3": "At3"}

// isPlaceholder reports whether a zero value is only compared with, or
// returned beside an error or a false.
func isPlaceholder(stack []ast.Node) bool {
	for _, x := range slices.Backward(stack) {
		switch x := x.(type) {
		case *ast.ParenExpr:
			continue
		case *ast.BinaryExpr:
			return true
		case *ast.ReturnStmt:
			return len(x.Results) > 1
		}
		break
	}
	return false
}
