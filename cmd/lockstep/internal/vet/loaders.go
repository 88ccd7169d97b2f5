package vet

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"
)

// loadedData is the root of every path into what a sim.Loader's From returned.
var loadedData = types.NewVar(token.NoPos, types.NewPackage(engine+"/sim", "sim"), "data", types.Typ[types.Invalid])

// calls reports whether e calls a function of the engine, such as "sim.NewLoader".
func (b *builder) calls(e *ast.CallExpr, name string) bool {
	fn := typeutil.StaticCallee(b.info, e)
	return fn != nil && fullName(fn) == engine+"/"+name
}

// loaderKey returns the key of the function that e hands to sim.NewLoader, or "".
// A Step that names the loader does not run that function, which may do I/O, but
// it may call the functions in the data that it returns.
func (b *builder) loaderKey(e *ast.CallExpr) string {
	if !b.calls(e, "sim.NewLoader") {
		return ""
	}
	load := &ast.CallExpr{Fun: e.Args[0]}
	return b.calleeKey(load, site{callee: typeutil.Callee(b.info, load)})
}
