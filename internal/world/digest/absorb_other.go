//go:build purego || !amd64

package digest

const vector = false

func absorb(*[Batch][4]uint64, *[Batch]*byte, int) { panic("digest: there is no vector code") }
