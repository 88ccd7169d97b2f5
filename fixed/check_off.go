//go:build !fixedcheck

package fixed

const checked = false
