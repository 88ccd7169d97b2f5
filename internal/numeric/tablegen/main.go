// Tablegen writes the tables behind package fixed. It uses math/big alone, so
// its output is the same on every machine. Run it with go generate ./fixed.
//
// The approximated functions of package fixed depend on every bit of these
// tables, and so do recorded replays.
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: tablegen NUMERIC_DIR")
		os.Exit(2)
	}
	for _, f := range files() {
		if err := os.WriteFile(f.path(os.Args[1]), f.Bytes(), 0o666); err != nil {
			fmt.Fprintln(os.Stderr, "tablegen:", err)
			os.Exit(2)
		}
	}
}

func (f *file) path(numeric string) string { return filepath.Join(numeric, f.pkg, "tables.go") }
