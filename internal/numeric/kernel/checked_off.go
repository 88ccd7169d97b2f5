//go:build !fixedcheck

package kernel

// Checked reports that overflows panic, which only the reference loops honour.
const Checked = false
