//go:build fixedcheck

package fixed

const checked = true
