package fixed

import "strconv"

// AppendText appends a.String() to dst. It never fails.
func (a Real) AppendText(dst []byte) ([]byte, error) { return plain.append(dst, int64(a)), nil }

// MarshalText returns a.String(). It never fails.
func (a Real) MarshalText() ([]byte, error) { return a.AppendText(nil) }

// UnmarshalText reads what [Parse] reads. On an error it leaves a alone.
func (a *Real) UnmarshalText(text []byte) error { return plain.set((*int64)(a), string(text)) }

// MarshalJSON returns a.String() as a JSON number. It never fails.
func (a Real) MarshalJSON() ([]byte, error) { return a.AppendText(nil) }

// UnmarshalJSON reads a JSON number, or a string that holds one, without
// passing through a float. On null or an error it leaves a alone.
func (a *Real) UnmarshalJSON(data []byte) error { return plain.setJSON((*int64)(a), string(data)) }

// AppendText appends the angle in degrees, without a degree sign. It never fails.
func (a Angle) AppendText(dst []byte) ([]byte, error) { return degrees.append(dst, int64(a)), nil }

// MarshalText is [Angle.AppendText] to a new slice.
func (a Angle) MarshalText() ([]byte, error) { return a.AppendText(nil) }

// UnmarshalText reads degrees, written as for [Parse] and with or without "°",
// and rounds once to the nearest Angle. On an error it leaves a alone.
func (a *Angle) UnmarshalText(text []byte) error { return degrees.set((*int64)(a), string(text)) }

// MarshalJSON returns the angle in degrees as a JSON number. It never fails.
func (a Angle) MarshalJSON() ([]byte, error) { return a.AppendText(nil) }

// UnmarshalJSON is like [Real.UnmarshalJSON], and reads degrees.
func (a *Angle) UnmarshalJSON(data []byte) error { return degrees.setJSON((*int64)(a), string(data)) }

func (u unit) set(dst *int64, text string) error {
	raw, err := u.parse(text)
	if err == nil {
		*dst = raw
	}
	return err
}

func (u unit) setJSON(dst *int64, text string) error {
	if text == "null" {
		return nil
	}
	if inner, err := strconv.Unquote(text); err == nil && text[0] == '"' {
		text = inner
	}
	return u.set(dst, text)
}
