package vet

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

const mapOrder = "visits a map in random order; use an ecs.Column or an ecs.Map, or slices.Sorted(maps.Keys(m))"

var (
	sorts      = regexp.MustCompile(`^(slices\.Sort|sort\.(Ints|Strings|Slice|Sort|Stable))`)
	totalSorts = regexp.MustCompile(`^(slices\.Sort|sort\.Ints|sort\.Strings)$`) // these leave no ties
)

// checkMapRange reports a loop over a map to n, the function that it is in.
func (b *builder) checkMapRange(n *node, loop *ast.RangeStmt, stack []ast.Node) {
	if !is[*types.Map](b.info.TypeOf(loop.X)) || b.collectsAndSortsKeys(loop, stack) {
		return
	}
	b.report(n, loop.Pos(), fault{}, "range %s", mapOrder)

	// A list that is built at start-up keeps the order for whoever reads it.
	for x := range ast.Preorder(loop.Body) {
		list, _ := b.appendOf(x)
		if list == nil {
			continue
		}
		if p, ok := b.pathOf(list); ok && isPackageLevel(p.root) && !b.isSortedAfter(list, loop, stack[0]) {
			filling := b.fresh(global)
			b.report(filling, loop.Pos(), fault{}, "range %s", mapOrder)
			b.node(b.valueKey(p.root), global).add(filling.Key)
		}
	}
}

// appendOf returns the parts of x if it is "list = append(list, items...)".
func (b *builder) appendOf(x ast.Node) (list ast.Expr, items []ast.Expr) {
	assign, ok := x.(*ast.AssignStmt)
	if !ok || len(assign.Rhs) != 1 {
		return nil, nil
	}
	if call, ok := assign.Rhs[0].(*ast.CallExpr); ok {
		if s, _ := b.siteOf(call); s.builtin() == "append" && sameText(assign.Lhs[0], call.Args[0]) {
			return assign.Lhs[0], call.Args[1:]
		}
	}
	return nil, nil
}

func sameText(a, b ast.Expr) bool { return types.ExprString(a) == types.ExprString(b) }

// isSort reports whether x is a statement that passes list to one of the functions.
func (b *builder) isSort(x ast.Node, list ast.Expr, functions *regexp.Regexp) bool {
	statement, ok := x.(*ast.ExprStmt)
	if !ok {
		return false
	}
	call, ok := statement.X.(*ast.CallExpr)
	if !ok || len(call.Args) == 0 || !sameText(call.Args[0], list) {
		return false
	}
	callee := typeutil.StaticCallee(b.info, call)
	return callee != nil && functions.MatchString(fullName(callee))
}

func (b *builder) isSortedAfter(list ast.Expr, loop, body ast.Node) bool {
	for x := range ast.Preorder(body) {
		if x.Pos() >= loop.End() && b.isSort(x, list, sorts) {
			return true
		}
	}
	return false
}

// collectsAndSortsKeys recognises a loop that only appends its key to a list,
// which the next statement sorts.
func (b *builder) collectsAndSortsKeys(loop *ast.RangeStmt, stack []ast.Node) bool {
	block, ok := stack[len(stack)-1].(*ast.BlockStmt)
	if !ok || loop.Key == nil || len(loop.Body.List) != 1 {
		return false
	}
	list, items := b.appendOf(loop.Body.List[0])
	next := slices.Index(block.List, ast.Stmt(loop)) + 1
	return len(items) == 1 && sameText(items[0], loop.Key) && next < len(block.List) && b.isSort(block.List[next], list, totalSorts)
}
