//go:build !wasm || purego

package kernel

const hasWasm = false

func narrow2(b *batch2, jobs []Job) bool { return portable2(b, jobs) }
