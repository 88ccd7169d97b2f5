package fixed

import (
	"math/big"
	"testing"
)

// affine is what Matrix3 and Matrix4 share.
type affine[M, V any] interface {
	comparable
	Mul(M) M
	Inverse() (M, bool)
	Determinant() Real
	TransformPoint(V) V
	TransformDirection(V) V
}

// eliminate runs Gauss-Jordan elimination on an affine matrix of n dimensions,
// given by columns. It returns the determinant, and the inverse if there is one.
func eliminate(m []Real, n int) (det exact, inverse []exact) {
	rows := make([][]big.Rat, n+1)
	for i := range rows {
		rows[i] = make([]big.Rat, 2*n+2)
		for j := 0; j <= n && i < n; j++ {
			rows[i][j].SetFrac64(int64(m[j*n+i]), int64(One))
		}
		rows[i][n+1+i].SetInt64(1)
	}
	rows[n][n].SetInt64(1)
	product := big.NewRat(1, 1)
	for k := range rows {
		p := k
		for p <= n && rows[p][k].Sign() == 0 {
			p++
		}
		if p > n {
			return raw(0), nil
		}
		rows[k], rows[p] = rows[p], rows[k]
		if p != k {
			product.Neg(product)
		}
		product.Mul(product, &rows[k][k])
		for i := range rows {
			factor := new(big.Rat).Quo(&rows[i][k], &rows[k][k])
			for j := k; j < len(rows[i]) && i != k; j++ {
				rows[i][j].Sub(&rows[i][j], new(big.Rat).Mul(factor, &rows[k][j]))
			}
		}
	}
	truncate := func(r *big.Rat) exact { return exact{r.Num()}.up().over(exact{r.Denom()}) }
	for j := range n + 1 {
		for i := range n {
			inverse = append(inverse, truncate(new(big.Rat).Quo(&rows[i][n+1+j], &rows[i][i])))
		}
	}
	return truncate(product), inverse
}

func checkMatrices[M affine[M, V], V comparable](t *testing.T, n int, matrix func(func() Real) M, vector func(func() Real) V, identity M) {
	var o oracle
	s := newSource()
	singular := 0
	for range trials(2000) {
		next := s.mix()
		m, k, v := matrix(next), matrix(next), vector(next)
		a, b := parts(m), parts(k)
		entry := func(i int, column []Real, point bool) (sum Real) {
			for j := range n {
				sum = o.add(sum, o.mul(a[j*n+i], column[j]))
			}
			if point {
				sum = o.add(sum, a[n*n+i])
			}
			return sum
		}
		expect(t, &o, "Mul", build(matrix, func(i int) Real { return entry(i%n, b[i-i%n:], i/n == n) }), func() M { return m.Mul(k) }, m, k)
		expect(t, &o, "TransformPoint", build(vector, func(i int) Real { return entry(i, parts(v), true) }), func() V { return m.TransformPoint(v) }, m, v)
		expect(t, &o, "TransformDirection", build(vector, func(i int) Real { return entry(i, parts(v), false) }), func() V { return m.TransformDirection(v) }, m, v)
		if m.Mul(identity) != m || identity.Mul(m) != m {
			t.Fatalf("the identity changes %v", m)
		}

		det, inverse := eliminate(a, n)
		expect(t, &o, "Determinant", o.saturate(det), m.Determinant, m)
		type result struct {
			m  M
			ok bool
		}
		var want result
		if inverse != nil {
			want = result{build(matrix, func(i int) Real { return o.saturate(inverse[i]) }), true}
		} else {
			singular++
		}
		expect(t, &o, "Inverse", want, func() (r result) { r.m, r.ok = m.Inverse(); return r }, m)
	}
	if singular == 0 {
		t.Error("no singular matrix was tried")
	}
}

func TestMatrix3MatchesBig(t *testing.T) { checkMatrices(t, 2, mat3, vec2, Identity3()) }
func TestMatrix4MatchesBig(t *testing.T) { checkMatrices(t, 3, mat4, vec3, Identity4()) }

func TestMatrix2IsTheLinearPart(t *testing.T) {
	s := newSource()
	for range 200 {
		m, k := mat3(s.moderate), mat3(s.moderate)
		whole, _ := m.Inverse()
		part, ok := m.Linear().Inverse()
		if !ok || part != whole.Linear() || m.Linear().Mul(k.Linear()) != m.Mul(k).Linear() || m.Linear().Determinant() != m.Determinant() {
			t.Fatalf("Matrix2 and Matrix3 disagree on %v and %v", m, k)
		}
		a := s.angle()
		near(t, "Transpose", Rotation2(a).Transpose(), Rotation2(-a), 0)
	}
	near(t, "no rotation", Rotation2(0), Identity2(), 0)
	if _, ok := (Matrix2{Vector2{One, 2 * One}, Vector2{2 * One, 4 * One}}).Inverse(); ok {
		t.Error("parallel columns have an inverse")
	}
}

func TestInverseWhenTheDeterminantIsOutOfRange(t *testing.T) {
	const tiny, huge = One >> 20, One << 20
	small := Matrix4{X: Vector3{X: tiny}, Y: Vector3{Y: tiny}, Z: Vector3{Z: tiny}}
	large := Matrix4{X: Vector3{X: huge}, Y: Vector3{Y: huge}, Z: Vector3{Z: huge}}
	for m, want := range map[Matrix4]Matrix4{small: large, large: small} {
		if got, ok := m.Inverse(); !ok || got != want {
			t.Errorf("the inverse of %v is %v, %v", m, got, ok)
		}
	}
}
