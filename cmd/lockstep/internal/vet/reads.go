package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// This file records who reads and who assigns package variables, and who calls
// whom. From that, assigned.go finds the variables that may differ between peers.

// A use is a read of a package variable, or an assignment to it.
type use struct {
	Variable string // its key
	Package  string
	Name     string
	Fields   string // the fields selected from it, each followed by a dot
	Func     string // the key of the function that it is in
	Position token.Position

	IfWrites string // of an assignment, as in a fault
	External bool   // of an assignment: the value comes from outside, even at start-up
}

// A caller runs a function, or takes it as a value that may be run at any time.
type caller struct {
	Callee, Func string
	Keeps        bool
}

// startKey stands for a package's initializers and init functions.
func startKey(pkg *types.Package) string { return "start " + pkg.Name() + " " + pkg.Path() }

// here returns the key of the code at hand.
func (b *builder) here() string {
	if len(b.scopes) == 0 {
		return startKey(b.pkg)
	}
	if decl, ok := b.scope().syntax.(*ast.FuncDecl); ok && decl.Recv == nil && decl.Name.Name == "init" {
		return startKey(b.pkg)
	}
	return b.scope().node.Key
}

func (b *builder) useOf(v *types.Var, fields string, pos token.Pos) use {
	return use{Variable: b.valueKey(v), Package: v.Pkg().Path(), Name: v.Name(), Fields: fields, Func: b.here(), Position: b.fset.Position(pos)}
}

// fieldsOf returns the fields that e selects, as in "a.b." for v.a[i].b.
func (b *builder) fieldsOf(e ast.Expr) string {
	if s, ok := e.(*ast.SelectorExpr); ok {
		selection := b.info.Selections[s]
		if selection == nil {
			return ""
		}
		fields, t := b.fieldsOf(s.X), selection.Recv()
		for _, i := range selection.Index() { // a promoted field has its whole path
			if p, ok := shape(t).(*types.Pointer); ok {
				t = p.Elem()
			}
			if s, ok := shape(t).(*types.Struct); ok && selection.Kind() == types.FieldVal {
				fields, t = fields+s.Field(i).Name()+".", s.Field(i).Type()
			}
		}
		return fields
	}
	if x := operand(e); x != nil {
		return b.fieldsOf(x)
	}
	return ""
}

// trackUses records what x itself, apart from its children, reads, calls or fills.
func (b *builder) trackUses(x ast.Node, stack []ast.Node) {
	if e, ok := x.(ast.Expr); ok && b.isSilenced(e.Pos()) {
		return
	}
	switch x := x.(type) {
	case *ast.FuncLit:
		b.summary.Callers = append(b.summary.Callers, caller{b.literalKey(x), b.here(), !b.runsAtOnce(x, stack)})
	case *ast.CallExpr:
		b.trackFilling(x)
	case *ast.Ident:
		whole, around := b.widen(x, stack)
		switch obj := b.info.Uses[x].(type) {
		case *types.Func:
			if b.follows(obj) && interfaceOf(obj) == nil {
				b.summary.Callers = append(b.summary.Callers, caller{b.funcKey(obj), b.here(), !b.runsAtOnce(whole, around)})
			}
		case *types.Var:
			if isPackageLevel(obj) && len(b.scopes) > 0 {
				n := b.scope().node
				n.Reads = append(n.Reads, b.useOf(obj, b.fieldsOf(whole), x.Pos()))
			}
		}
	}
	eachAssignment(x, func(dst, src ast.Expr) {
		if p, ok := b.pathOf(dst); ok && isPackageLevel(p.root) && b.comesFromOutside(src) && !b.isSilenced(dst.Pos()) {
			b.assigned(p.root, b.fieldsOf(dst), dst.Pos(), written, true)
		}
	})
}

// widen returns the expression of which e is the start, such as v.a[i] for v, and
// the nodes around that.
func (b *builder) widen(e ast.Expr, stack []ast.Node) (ast.Expr, []ast.Node) {
	for ; len(stack) > 0; stack = stack[:len(stack)-1] {
		outer, _ := stack[len(stack)-1].(ast.Expr)
		if _, selects := outer.(*ast.SelectorExpr); !selects && (outer == nil || operand(outer) != e) {
			break
		}
		e = outer
	}
	return e, stack
}

// eager matches the functions of the standard library that have finished with the
// function they are given when they return.
var eager = regexp.MustCompile(`^(slices|maps|sort|strings|bytes|io/fs|path/filepath)\.|^sync\.Once\.Do$`)

// runsAtOnce reports whether the function e is taken to run only while the code
// around it does.
func (b *builder) runsAtOnce(e ast.Expr, stack []ast.Node) bool {
	if len(stack) == 0 {
		return false
	}
	switch outer := stack[len(stack)-1].(type) {
	case *ast.AssignStmt:
		return outer.Tok == token.DEFINE
	case *ast.CallExpr:
		if len(stack) > 1 {
			if _, started := stack[len(stack)-2].(*ast.GoStmt); started {
				return false
			}
		}
		s, _ := b.siteOf(outer)
		fn := s.static()
		return outer.Fun == e || fn != nil && (fn.Pkg() == b.pkg || eager.MatchString(fullName(fn)))
	}
	return false
}

func isFlagPackage(pkg *types.Package) bool {
	return pkg != nil && (pkg.Path() == "flag" || strings.HasSuffix(pkg.Path(), "/pflag"))
}

// decoders matches the names of functions that fill a value through reflection.
var decoders = regexp.MustCompile(`^(Unmarshal\w*|Decode\w*|[FS]?[sS]can(f|ln)?|Read)$`)

// trackFilling records the variables that a call hands to a flag or to a decoder.
func (b *builder) trackFilling(e *ast.CallExpr) {
	s, _ := b.siteOf(e)
	fn, ok := s.callee.(*types.Func)
	if !ok {
		return
	}
	isFlag := isFlagPackage(fn.Pkg()) && strings.Contains(fn.Name(), "Var")
	for i := 1; i < len(s.params); i++ {
		param := s.params[i].Type()
		if list, ok := param.(*types.Slice); ok && s.sig.Variadic() {
			param = list.Elem()
		}
		iface, ok := param.Underlying().(*types.Interface)
		if !(isFlag && i == 1 || ok && iface.Empty() && decoders.MatchString(fn.Name())) {
			continue
		}
		for _, arg := range s.args[i] {
			if p, ok := b.pathOf(arg); ok && isPackageLevel(p.root) && is[*types.Pointer](b.info.TypeOf(arg)) {
				b.assigned(p.root, b.fieldsOf(arg), arg.Pos(), written, isFlag)
			}
		}
	}
}

// comesFromOutside reports whether e takes a value from a flag, the arguments or,
// in an init function, the environment. An initializer has a finding of its own for that.
func (b *builder) comesFromOutside(e ast.Expr) (found bool) {
	ast.Inspect(e, func(x ast.Node) bool {
		if id, ok := x.(*ast.Ident); ok {
			if obj := b.info.Uses[id]; obj != nil && obj.Pkg() != nil {
				_, isFunc := obj.(*types.Func)
				inOS := obj.Pkg().Path() == "os"
				found = found || isFunc && isFlagPackage(obj.Pkg()) || inOS && obj.Name() == "Args" ||
					inOS && len(b.scopes) > 0 && slices.Contains([]string{"Getenv", "LookupEnv"}, obj.Name())
			}
		}
		_, isLiteral := x.(*ast.FuncLit)
		return !isLiteral
	})
	return found
}

func (b *builder) assigned(v *types.Var, fields string, pos token.Pos, ifWrites string, external bool) {
	u := b.useOf(v, fields, pos)
	u.IfWrites, u.External = ifWrites, external
	b.summary.Assignments = append(b.summary.Assignments, u)
}
