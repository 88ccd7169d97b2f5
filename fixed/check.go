package fixed

import (
	"fmt"
	"strings"
)

// The faults that the fixedcheck tag reports. Callers test the constant
// checked themselves, so that without the tag the call costs no inlining budget.
const (
	overflow     = "overflow"
	domainError  = "domain error"
	divideByZero = "divide by zero"
)

// fail panics with a message such as "fixed: overflow in Mul(65536, 65536)".
func fail(fault, function string, operands ...any) {
	texts := make([]string, len(operands))
	for i, operand := range operands {
		texts[i] = fmt.Sprint(operand)
	}
	panic(fmt.Sprintf("fixed: %s in %s(%s)", fault, function, strings.Join(texts, ", ")))
}

// add returns a + b.
func add(a, b Real) Real {
	if checked && (a+b < a) != (b < 0) {
		fail(overflow, "Add", a, b)
	}
	return a + b
}

// sub returns a - b.
func sub(a, b Real) Real {
	if checked && (a-b > a) != (b < 0) {
		fail(overflow, "Sub", a, b)
	}
	return a - b
}

// narrower turns wide values into Reals, and remembers whether any saturated.
type narrower struct{ saturated bool }

func (n *narrower) keep(raw int64, fits bool) Real {
	if checked && !fits {
		n.saturated = true
	}
	return Real(raw)
}
