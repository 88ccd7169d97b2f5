//go:build narrow

package narrow

var _ int32 = 1 << 40
