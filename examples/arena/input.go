package arena

import "github.com/lockstep/lockstep/fixed"

// Input is one player's controls during one tick.
type Input struct {
	// X and Y are the direction of thrust on the field. Only the direction
	// counts, so a keyboard can send -1, 0 and 1.
	X, Y int8
	// Aim is the turret's direction in 1/256 turns from +X towards +Y. It is
	// used only with ManualAim.
	Aim     uint8
	Buttons Buttons
}

// Buttons is a set of held buttons.
type Buttons uint8

// The buttons. Each may be held for good, so none needs a key release.
const (
	Fire Buttons = 1 << iota // shoot whenever the gun is loaded
	Dash                     // leap forward whenever the dash is charged
	// ManualAim makes the turret follow Input.Aim. Without it the turret points
	// at the nearest enemy, but does not lead one that moves.
	ManualAim
)

const aimStep = fixed.Turn / 256

// AimAt returns the value of Input.Aim that is nearest to an angle.
func AimAt(a fixed.Angle) uint8 {
	return uint8((a + aimStep/2) >> 24)
}

func (in Input) aim() fixed.Angle { return fixed.Angle(in.Aim) << 24 }

func (in Input) thrust() fixed.Vector2 {
	return fixed.Vector2{X: fixed.FromInt(in.X), Y: fixed.FromInt(in.Y)}.Normalized()
}
