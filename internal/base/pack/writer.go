package pack

import "github.com/vmihailenco/msgpack/v5"

// Writer appends values to a buffer, each in its shortest form. The zero value
// is ready. A Writer must not be copied after use.
type Writer struct {
	out buffer
	enc *msgpack.Encoder
}

// buffer never fails, which is why the encoder's errors are dropped.
type buffer []byte

func (b *buffer) Write(p []byte) (int, error) {
	*b = append(*b, p...)
	return len(p), nil
}

func (b *buffer) WriteByte(c byte) error {
	*b = append(*b, c)
	return nil
}

func (w *Writer) encoder() *msgpack.Encoder {
	if w.enc == nil {
		w.enc = msgpack.NewEncoder(&w.out)
	}
	return w.enc
}

// Reset makes w append to dst. Reset(w.Data()[:0]) reuses the buffer.
func (w *Writer) Reset(dst []byte) { w.out = dst }

// Data returns the buffer.
func (w *Writer) Data() []byte { return w.out }

// Array writes the head of an array of n items.
func (w *Writer) Array(n int) { _ = w.encoder().EncodeArrayLen(n) }

// Uint64 writes an integer.
func (w *Writer) Uint64(v uint64) { _ = w.encoder().EncodeUint(v) }

// Int64 writes an integer.
func (w *Writer) Int64(v int64) { _ = w.encoder().EncodeInt(v) }

// Int writes an integer.
func (w *Writer) Int(v int) { w.Int64(int64(v)) }

// Bool writes a bool.
func (w *Writer) Bool(v bool) { _ = w.encoder().EncodeBool(v) }

// Bytes writes bytes. Nil is the same as empty.
func (w *Writer) Bytes(b []byte) {
	_ = w.encoder().EncodeBytesLen(len(b))
	w.Raw(b)
}

// String writes a string.
func (w *Writer) String(s string) { _ = w.encoder().EncodeString(s) }

// Raw appends values that are encoded already.
func (w *Writer) Raw(b []byte) { w.out = append(w.out, b...) }
