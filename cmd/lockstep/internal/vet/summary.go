package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A builder makes the summary of one package.
type builder struct {
	fset  *token.FileSet
	pkg   *types.Package
	info  *types.Info
	known map[string]bool // the other packages that have summaries

	summary  *summary
	nodes    map[string]*node
	locals   map[types.Object]string // keys of what has no name outside a function
	silenced map[line]bool
	aliases  map[*types.Var][]path
	carrying map[types.Type]bool
	scopes   []*scope // the functions around the code at hand, outermost first
}

// A scope is a function whose body is being read.
type scope struct {
	node   *node
	syntax ast.Node
	params []*types.Var // 0 is the receiver, or nil
}

func (s *scope) declares(obj types.Object) bool {
	return s.syntax.Pos() <= obj.Pos() && obj.Pos() < s.syntax.End()
}

// summarize reduces a package to its summary. Test files are left out.
func summarize(fset *token.FileSet, files []*ast.File, pkg *types.Package, info *types.Info, known map[string]bool) *summary {
	b := &builder{
		fset: fset, pkg: pkg, info: info, known: known,
		summary: &summary{Package: pkg.Path()},
		nodes:   map[string]*node{}, locals: map[types.Object]string{}, silenced: map[line]bool{},
		aliases: map[*types.Var][]path{}, carrying: map[types.Type]bool{},
	}
	for _, file := range files {
		if strings.HasSuffix(fset.File(file.Pos()).Name(), "_test.go") {
			continue
		}
		b.readComments(file)
		b.findAliases(file)
		for _, decl := range file.Decls {
			b.declaration(decl)
		}
	}
	for _, n := range b.summary.Nodes {
		slices.Sort(n.Edges)
		n.Edges = slices.Compact(n.Edges)
	}
	return b.summary
}

// node returns this package's node for key, and makes it if need be.
func (b *builder) node(key string, k kind) *node {
	n := b.nodes[key]
	if n == nil {
		n = &node{Key: key, Kind: k}
		b.nodes[key] = n
		b.summary.Nodes = append(b.summary.Nodes, n)
	}
	return n
}

// fresh returns a node that has no name.
func (b *builder) fresh(k kind, edges ...string) *node {
	n := b.node(fmt.Sprintf("%s#%d", b.pkg.Path(), len(b.nodes)), k)
	n.Edges = edges
	return n
}

func (n *node) add(edges ...string) { n.Edges = append(n.Edges, edges...) }

// report attaches a fault to n, unless its line is silenced.
func (b *builder) report(n *node, pos token.Pos, f fault, format string, args ...any) {
	if !b.isSilenced(pos) {
		f.Finding = Finding{Position: b.fset.Position(pos), Message: fmt.Sprintf(format, args...)}
		n.Faults = append(n.Faults, f)
	}
}

func (b *builder) declaration(decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if fn, ok := b.info.Defs[decl.Name].(*types.Func); ok && decl.Body != nil {
			n := b.node(b.funcKey(fn), function)
			n.Name = shortName(fn)
			b.function(n, decl, fn.Signature(), decl.Body)
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			b.packageSpec(spec)
		}
	}
}

// packageSpec reads a declaration outside any function. An initializer runs at
// start-up and not in the simulation, but the numbers in it end up there, and so
// does what it takes from a clock or from chance.
func (b *builder) packageSpec(spec ast.Spec) {
	n, plain := b.fresh(global), true
	if spec, ok := spec.(*ast.ValueSpec); ok {
		for _, name := range spec.Names {
			plain = plain && !b.carries(b.info.TypeOf(name))
			b.node(b.valueKey(b.info.Defs[name]), global).add(n.Key)
		}
	}
	ast.PreorderStack(spec, nil, func(x ast.Node, stack []ast.Node) bool {
		b.trackUses(x, stack)
		if lit, ok := x.(*ast.FuncLit); ok {
			b.literal(lit)
			return false
		}
		if id, ok := x.(*ast.Ident); ok {
			if obj := b.info.Uses[id]; isPackageValue(obj) && !b.carries(obj.Type()) {
				n.add(b.reference(id)...)
			}
			if plain { // a table of functions may be partly for drawing; flow tells them apart
				b.checkUse(n, id, stack)
			}
		}
		b.trackValues(x)
		b.checkNumbers(n, x, stack)
		return true
	})
}

func (b *builder) literal(lit *ast.FuncLit) {
	b.function(b.node(b.literalKey(lit), local), lit, b.info.TypeOf(lit).(*types.Signature), lit.Body)
}

// function fills n with the faults of a body and with all that it mentions: a
// function that the simulation names is taken to be one that it runs.
func (b *builder) function(n *node, syntax ast.Node, sig *types.Signature, body *ast.BlockStmt) {
	s := &scope{node: n, syntax: syntax, params: parameters(sig)}
	b.scopes = append(b.scopes, s)
	b.trackSignature(s, sig)
	ast.PreorderStack(body, nil, func(x ast.Node, stack []ast.Node) bool {
		b.trackUses(x, stack)
		if lit, ok := x.(*ast.FuncLit); ok {
			n.add(b.literalKey(lit))
			b.literal(lit)
			return false
		}
		n.add(b.mentions(s, x)...)
		b.trackValues(x)
		b.checkDeterminism(n, x, stack)
		b.checkWrites(x)
		b.checkNumbers(n, x, stack)
		return true
	})
	b.scopes = b.scopes[:len(b.scopes)-1]
}

// mentions returns what x itself, apart from its children, brings into s.
func (b *builder) mentions(s *scope, x ast.Node) (keys []string) {
	if e, ok := x.(ast.Expr); ok {
		keys = b.typeKeys(b.info.TypeOf(e))
	}
	switch x := x.(type) {
	case *ast.Ident:
		if obj := b.info.Uses[x]; obj != nil && (obj.Pkg() != b.pkg || !s.declares(obj) || isField(obj)) {
			keys = append(keys, b.reference(x)...)
		}
		for t := range b.info.Instances[x].TypeArgs.Types() {
			keys = append(keys, b.typeKeys(t)...)
		}
	case *ast.CallExpr:
		keys = append(keys, b.callbacks(x)...)
	}
	return keys
}

// parameters lists the receiver, or nil, and then the parameters.
func parameters(sig *types.Signature) []*types.Var {
	return slices.AppendSeq([]*types.Var{sig.Recv()}, sig.Params().Variables())
}
