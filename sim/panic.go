package sim

import "fmt"

// PanicError is a panic of the game's code on a confirmed tick.
type PanicError struct {
	// Tick is the tick that was being computed; 0 stands for Init.
	Tick int64
	// Value is what was passed to panic, as text.
	Value string
	// Stack is the stack of the goroutine at the panic.
	Stack string
}

// Error returns the tick and the value on its first line, and then the stack.
func (e *PanicError) Error() string {
	return fmt.Sprintf("the game panicked on tick %d: %s\n%s", e.Tick, e.Value, e.Stack)
}
