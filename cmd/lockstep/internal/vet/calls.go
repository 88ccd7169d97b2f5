package vet

import (
	"cmp"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"
)

// A site is a call with its arguments sorted by parameter.
type site struct {
	callee types.Object // a function, a builtin, a variable or nil
	sig    *types.Signature
	params []*types.Var // 0 is the receiver, or nil
	args   [][]ast.Expr // indexed likewise
}

// siteOf describes e, unless it is a conversion.
func (b *builder) siteOf(e *ast.CallExpr) (site, bool) {
	sig, ok := shape(b.info.TypeOf(e.Fun)).(*types.Signature)
	if !ok || b.info.Types[e.Fun].IsType() {
		return site{}, false
	}
	s := site{callee: typeutil.Callee(b.info, e), sig: sig}
	args := e.Args
	var receiver []ast.Expr
	if fn, ok := s.callee.(*types.Func); ok {
		sig = fn.Signature()
		if selector, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr); ok && sig.Recv() != nil {
			receiver = []ast.Expr{selector.X}
			if b.info.Selections[selector].Kind() == types.MethodExpr {
				receiver, args = args[:1], args[1:]
			}
		}
	}
	s.params = parameters(sig)
	s.args = make([][]ast.Expr, len(s.params))
	s.args[0] = receiver
	for i, arg := range args {
		i = min(i+1, len(s.args)-1)
		s.args[i] = append(s.args[i], arg)
	}
	return s, true
}

// static returns the function that s calls, if the call alone says which.
func (s site) static() *types.Func {
	if fn, ok := s.callee.(*types.Func); ok && interfaceOf(fn) == nil {
		return fn
	}
	return nil
}

func (s site) builtin() string {
	if builtin, ok := s.callee.(*types.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

// passed returns the values that s passes for each parameter.
func (b *builder) passed(s site) [][]string {
	values := make([][]string, len(s.args))
	for i, args := range s.args {
		values[i] = b.flow(args...)
	}
	return values
}

// within returns the key of a node of callee as seen from one call.
func (b *builder) within(callee string, args [][]string, key string) []string {
	n := b.fresh(call, key)
	n.Func, n.Args = callee, args
	return []string{n.Key}
}

// calleeKey returns the key of the function that e is sure to call, or "".
func (b *builder) calleeKey(e *ast.CallExpr, s site) string {
	if lit, ok := ast.Unparen(e.Fun).(*ast.FuncLit); ok {
		return b.literalKey(lit)
	}
	if fn := s.static(); fn != nil && b.follows(fn) {
		return b.funcKey(fn)
	}
	return ""
}

// result returns what the result of a call may hold. Where the callee's code
// is not at hand, that is all it was given.
func (b *builder) result(e *ast.CallExpr) []string {
	s, isCall := b.siteOf(e)
	if key := b.calleeKey(e, s); key != "" {
		values := b.within(key, b.passed(s), resultKey(key))
		ast.Inspect(e.Fun, func(x ast.Node) bool { // type arguments
			if id, ok := x.(*ast.Ident); ok {
				for t := range b.info.Instances[id].TypeArgs.Types() {
					values = append(values, b.typeKeys(t)...)
				}
			}
			return true
		})
		return values
	}
	if key := b.loaderKey(e); key != "" {
		return b.within(key, nil, resultKey(key))
	}
	values := b.flow(e.Args...)
	switch {
	case b.calls(e, "sim.NewLoader"):
		return nil
	case s.static() != nil:
		return append(values, b.flow(s.args[0]...)...)
	case isCall && s.builtin() == "":
		return append(values, b.flow(e.Fun)...)
	}
	return values
}

func (b *builder) argument(fn string, i int) *node {
	n := b.node("argument for "+paramKey(fn, i), argument)
	n.Func, n.Index = fn, i
	return n
}

// trackSignature connects a function's parameters and results to its calls.
func (b *builder) trackSignature(s *scope, sig *types.Signature) {
	key := s.node.Key
	for i, p := range s.params {
		if p == nil || !b.carries(p.Type()) {
			continue
		}
		b.locals[p] = paramKey(key, i)
		incoming := b.argument(key, i)
		b.variable(p).add(incoming.Key)
		if i > 0 {
			incoming.add(b.argument(signatureKey(sig), i).Key)
			b.node(paramKey(signatureKey(sig), i), local).add(b.valueKey(p))
		}
	}
	for v := range sig.Results().Variables() {
		if v.Name() != "" && b.carries(v.Type()) {
			b.node(resultKey(key), local).add(b.valueKey(v))
		}
	}
}

// trackCall records what a call passes in, and what the callee may store
// through the pointers among it.
func (b *builder) trackCall(e *ast.CallExpr) {
	s, ok := b.siteOf(e)
	if !ok {
		return
	}
	switch fn := s.static(); {
	case s.builtin() == "copy", fn != nil && fullName(fn) == "maps.Copy":
		b.store(e.Args[0], b.flow(e.Args[1:]...))
		return
	case s.builtin() != "":
		return
	case fn != nil && !b.follows(fn):
		if len(s.args[0]) > 0 && b.shares(s.params[0].Type()) {
			b.store(s.args[0][0], b.flow(e.Args...))
		}
		return
	}
	callee := cmp.Or(b.calleeKey(e, s), signatureKey(s.sig))
	values := b.passed(s)
	for i, p := range s.params {
		if p == nil || !b.carries(p.Type()) {
			continue
		}
		b.argument(callee, i).add(values[i]...)
		if len(s.args[i]) == 1 && b.shares(p.Type()) {
			b.store(s.args[i][0], b.within(callee, values, paramKey(callee, i)))
		}
	}
}

// callbacks returns the methods that code out of sight, such as sort.Sort, may
// call on its arguments.
func (b *builder) callbacks(e *ast.CallExpr) (keys []string) {
	s, _ := b.siteOf(e)
	if fn := s.static(); fn == nil || b.follows(fn) {
		return nil
	}
	for _, p := range s.params[1:] {
		if iface, ok := p.Type().Underlying().(*types.Interface); ok {
			for method := range iface.Methods() {
				keys = append(keys, b.dispatchKey(iface, method))
			}
		}
	}
	return keys
}
