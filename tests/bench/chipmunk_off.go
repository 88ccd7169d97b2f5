//go:build !chipmunk

package main

// Chipmunk needs cgo and Debian's libchipmunk-dev. Build with -tags chipmunk to compare with it.
const hasChipmunk = false

var chipmunk engine
