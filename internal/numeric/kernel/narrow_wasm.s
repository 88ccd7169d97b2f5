//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// WebAssembly has no wide product, so these loops multiply halves: a Real is
// whole×2^32 + fraction, with a signed whole. That holds for operands of any size.
// They are assembly because the compiler sends every jump through a table, and
// keeps in memory what the engine would keep in registers.

#define JOB R0
#define END R1
#define AXES R2
#define LOCAL R3
#define A R4
#define B R5

#define SHL(n) I64Const $(n); I64Shl
#define SHR(n) I64Const $(n); I64ShrU
#define SAR(n) I64Const $(n); I64ShrS

#define WHOLE(x) Get x; SAR(32)
#define FRACTION(x) Get x; I32WrapI64; I64ExtendI32U

// BIAS is 0, or just under 2^32 if x is negative. Added to a negative product, it
// turns the floor into truncation.
#define BIAS(x) WHOLE(x); SHR(32)

// NEGATE negates the top of the stack where the mask is set.
#define NEGATE(mask) Get mask; I64Xor; Get mask; I64Sub

// ELEMENT turns an index into an address.
#define ELEMENT(array, size) I64Const $(size); I64Mul; I64Load array; I64Add

#define FIRST \
	I64Load jobs_base+0(FP); Tee JOB; I64Load jobs_len+8(FP); SHL(3); I64Add; Set END; \
	I64Load axes+24(FP); Set AXES

#define NEXT \
	Get AXES; I64Const $32; I64Add; Set AXES; \
	Get JOB; I64Const $8; I64Add; Tee JOB; Get END; I64Ne; BrIf $0

#define SINE R6 // absolute values
#define COSINE R7
#define SINE_SIGN R8 // 0 or -1
#define COSINE_SIGN R9
#define SEGMENT R10
#define DISTANCE R11
#define UNSURE R12

// AT takes an index of trig.Sine, and is cubic.Segment.At. It subtracts the odd
// terms if it is given I64Sub, as for the opposite distance.
#define AT(op, value) \
	ELEMENT(sine+40(FP), 24); Set A; \
	I64Load 0(A); I64Load 8(A); I64Load32S 16(A); I64Load32S 20(A); \
	Get DISTANCE; I64Mul; SAR(20); op; \
	Get DISTANCE; I64Mul; SAR(20); op; \
	Get DISTANCE; I64Mul; SAR(8); op; Set value

#define NEAR_TIE(value) Get value; I64Const $0x3ff80000; I64And; I64Eqz

// SCALED sets an entry to Real.Mul of the scale in A and a sine, which is at most 1.
#define SCALED(entry, sine, sign) \
	Get AXES; I32WrapI64; \
	WHOLE(A); Get sine; I64Mul; \
	FRACTION(A); Get sine; I64Mul; BIAS(A); I64Add; SHR(32); \
	I64Add; NEGATE(sign); I64Store $(entry)

// func narrowAxes2(jobs []Job, axes *fixed.Matrix2, locals *local2, sine *cubic.Segment) (unsure uint64)
TEXT ·narrowAxes2(SB), NOSPLIT, $0-56
	FIRST
	MOVD $0, UNSURE
	Loop
		I64Load32U Job_Row(JOB); ELEMENT(locals+32(FP), 40); Set LOCAL

		// The quadrant gives the signs, and the distance to the nearest half turn
		// the rest, split as cubic.Split does. The cosine reads the table backwards.
		I64Load 16(LOCAL); SHL(32); Tee A; SAR(63); Set SINE_SIGN
		Get A; SHL(1); Tee A; SAR(63); Tee B; Get SINE_SIGN; I64Xor; Set COSINE_SIGN
		Get A; SAR(33); NEGATE(B); Tee A; I64Const $0x100000; I64Add; SHR(21); Set SEGMENT
		Get A; SHL(43); SAR(43); Set DISTANCE
		Get SEGMENT; AT(I64Add, SINE)
		I64Const $512; Get SEGMENT; I64Sub; AT(I64Sub, COSINE)

		Get UNSURE; SHL(1); Set UNSURE
		Block
			Block
				NEAR_TIE(SINE); BrIf $0
				NEAR_TIE(COSINE); I32Eqz; BrIf $1
			End
			Get UNSURE; I64Const $1; I64Or; Set UNSURE
		End
		Get SINE; SHR(30); Set SINE
		Get COSINE; SHR(30); Set COSINE

		I64Load 24(LOCAL); Set A
		SCALED(0, COSINE, COSINE_SIGN)
		SCALED(8, SINE, SINE_SIGN)
		I64Load 32(LOCAL); Set A
		Get SINE_SIGN; I64Const $-1; I64Xor; Set SINE_SIGN
		SCALED(16, SINE, SINE_SIGN)
		SCALED(24, COSINE, COSINE_SIGN)
		NEXT
	End
	MOVD UNSURE, unsure+48(FP)
	RET

#define GLOBAL R6
#define PARENT R7
#define CHANGE R8 // the bits in which the global differs from what it was
#define X R9 // a row of the parent
#define Y R10

// TIMES pushes Real.Mul of an entry of the parent and one of the local matrix,
// wrapping included.
#define TIMES(p, entry) \
	I64Load entry; Set A; \
	FRACTION(A); FRACTION(p); I64Mul; WHOLE(A); WHOLE(p); I64Xor; SHR(32); I64Add; SHR(32); \
	WHOLE(A); FRACTION(p); I64Mul; I64Add; \
	Get A; WHOLE(p); I64Mul; I64Add

// ROW loads a row of the parent. The others push an entry in that row of the global.
#define ROW(i) I64Load (i)(PARENT); Set X; I64Load (i+16)(PARENT); Set Y
#define AXIS(column) TIMES(X, (column)(AXES)); TIMES(Y, (column+8)(AXES)); I64Add
#define ORIGIN(i) TIMES(X, 0(LOCAL)); TIMES(Y, 8(LOCAL)); I64Add; I64Load (i+32)(PARENT); I64Add

// WRITE takes an entry of the global. EXCHANGE also compares it.
#define WRITE(entry) Set B; Get GLOBAL; I32WrapI64; Get B; I64Store $(entry)
#define EXCHANGE(entry) Tee B; I64Load (entry)(GLOBAL); I64Xor; Get CHANGE; I64Or; Set CHANGE; Get B; WRITE(entry)

// REST hands put the entries that follow the origin's x.
#define REST(put) \
	AXIS(0); put(0); AXIS(16); put(16); \
	ROW(8); AXIS(0); put(8); AXIS(16); put(24); ORIGIN(8); put(40)

// func narrowMultiply2(jobs []Job, axes *fixed.Matrix2, locals *local2, globals *fixed.Matrix3, stamps *uint64, stamp uint64) (changed bool)
TEXT ·narrowMultiply2(SB), NOSPLIT, $0-65
	FIRST
	MOVB $0, changed+64(FP)
	Loop
		I64Load32U Job_Row(JOB); Tee A; ELEMENT(locals+32(FP), 40); Set LOCAL
		Get A; ELEMENT(globals+40(FP), 48); Set GLOBAL
		MOVD $0, CHANGE
		I64Load32S Job_Parent(JOB); Tee A; I64Const $0; I64LtS
		If
			I64Load 0(AXES); EXCHANGE(0)
			I64Load 8(AXES); EXCHANGE(8)
			I64Load 16(AXES); EXCHANGE(16)
			I64Load 24(AXES); EXCHANGE(24)
			I64Load 0(LOCAL); EXCHANGE(32)
			I64Load 8(LOCAL); EXCHANGE(40)
		Else
			Get A; ELEMENT(globals+40(FP), 48); Set PARENT
			ROW(0); ORIGIN(0); EXCHANGE(32)
			Get CHANGE; I64Eqz
			If
				REST(EXCHANGE)
			Else
				REST(WRITE)
			End
		End

		Get CHANGE; I64Const $0; I64Ne
		If
			I64Load32U Job_Row(JOB); ELEMENT(stamps+48(FP), 8); I32WrapI64
			I64Load stamp+56(FP); I64Store $0
			MOVB $1, changed+64(FP)
		End
		NEXT
	End
	RET
