package kernel

import "github.com/lockstep/lockstep/fixed"

// LocalMatrix2 returns the matrix of a 2D local transform.
func LocalMatrix2(t local2) fixed.Matrix3 {
	r := fixed.Rotation2(t.Rotation)
	return fixed.Matrix3{X: r.X.Scale(t.Scale.X), Y: r.Y.Scale(t.Scale.Y), Origin: t.Translation}
}

// LocalMatrix3 returns the matrix of a 3D local transform.
func LocalMatrix3(t local3) fixed.Matrix4 {
	r := t.Rotation.Matrix()
	return fixed.Matrix4{X: r.X.Scale(t.Scale.X), Y: r.Y.Scale(t.Scale.Y), Z: r.Z.Scale(t.Scale.Z), Origin: t.Translation}
}

func reference2(b *batch2, jobs []Job) (changed bool) {
	for _, j := range jobs {
		m := LocalMatrix2(b.locals[j.Row])
		if j.Parent >= 0 {
			m = b.globals[j.Parent].Mul(m)
		}
		if m != b.globals[j.Row] {
			b.globals[j.Row], b.stamps[j.Row], changed = m, b.stamp, true
		}
	}
	return changed
}

func reference3(b *batch3, jobs []Job) (changed bool) {
	for _, j := range jobs {
		m := LocalMatrix3(b.locals[j.Row])
		if j.Parent >= 0 {
			m = b.globals[j.Parent].Mul(m)
		}
		if m != b.globals[j.Row] {
			b.globals[j.Row], b.stamps[j.Row], changed = m, b.stamp, true
		}
	}
	return changed
}
