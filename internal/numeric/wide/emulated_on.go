//go:build wasm || 386

package wide

// Emulated reports that products, carries and quotients beyond 64 bits take many
// instructions here, so that it pays to work in halves.
const Emulated = true
