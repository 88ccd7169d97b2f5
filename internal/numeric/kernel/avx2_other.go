//go:build !amd64 || purego

package kernel

const hasAVX2, hasAVX512 = false, false

func fused2(b *batch2, jobs []Job) bool { return portable2(b, jobs) }

func vector2(b *batch2, jobs []Job) bool { return portable2(b, jobs) }

func vector3(b *batch3, jobs []Job) bool { return portable3(b, jobs) }

func vectorDifferences(a, b *words) uint64 { return differences(a[:], b[:]) }
