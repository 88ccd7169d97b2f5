package main

import (
	"bytes"
	"os"
	"testing"
)

func TestCommittedTablesAreCurrent(t *testing.T) {
	if testing.Short() {
		t.Skip("generating the tables is slow under emulation")
	}
	for _, f := range files() {
		committed, err := os.ReadFile(f.path(".."))
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(committed, f.Bytes()) {
			t.Errorf("%s is not what the generator writes", f.path("internal"))
		}
	}
}
