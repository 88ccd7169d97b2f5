//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// WebAssembly has no wide product, so this multiplies halves: a Real is
// whole×2^32 + fraction, with a signed whole. It is assembly because the compiler
// sends every jump through a table, and keeps in memory what the engine would keep
// in registers. For the sake of those, a block of jobs goes through two short loops.

#define BLOCK 20

#define JOB R0
#define FIRST R1 // of the block
#define END R2 // of the block
#define AXES R3 // of the job's local matrix, in the frame
#define LOCAL R4
#define A R5
#define B R6

// In the first loop.
#define SINE R7 // absolute values
#define COSINE R8
#define SINE_SIGN R9 // 0 or -1
#define COSINE_SIGN R10
#define SEGMENT R11 // its offset in trig.Sine
#define DISTANCE R12

// In the second.
#define GLOBAL R7
#define PARENT R8
#define CHANGE R9 // the bits in which the global differs from what it was
#define X R10 // a row of the parent
#define Y R11

#define SHL(n) I64Const $(n); I64Shl
#define SHR(n) I64Const $(n); I64ShrU
#define SAR(n) I64Const $(n); I64ShrS

#define WHOLE(x) Get x; SAR(32)
#define FRACTION(x) Get x; I32WrapI64; I64ExtendI32U

// NEGATE negates the top of the stack where the mask is set.
#define NEGATE(mask) Get mask; I64Xor; Get mask; I64Sub

// ELEMENT turns an index into an address.
#define ELEMENT(array, size) I64Const $(size); I64Mul; I64Load array; I64Add

#define LIMIT I64Load jobs_len+8(FP); ELEMENT(jobs_base+0(FP), 8)

#define NEXT \
	Get AXES; I64Const $32; I64Add; Set AXES; \
	Get JOB; I64Const $8; I64Add; Tee JOB; Get END; I64Ne; BrIf $0

// AT is cubic.Segment.At for the segment at A. Given I64Sub, it is that for the
// opposite distance. It leaves the first loop if the value is not trig.Sure.
#define AT(op, value) \
	I64Load 0(A); I64Load 8(A); I64Load32S 16(A); I64Load32S 20(A); \
	Get DISTANCE; I64Mul; SAR(20); op; \
	Get DISTANCE; I64Mul; SAR(20); op; \
	Get DISTANCE; I64Mul; SAR(8); op; \
	Tee value; I64Const $0x3ff80000; I64And; I64Eqz; BrIf $1; \
	Get value; SHR(30); Set value

// SCALED sets an entry of the axes to Real.Mul of the scale in A and a sine, which
// is at most 1. A whole, shifted down, is 0 or just under 2^32. Adding that to a
// negative product turns the floor into truncation.
#define SCALED(entry, sine, sign) \
	Get AXES; I32WrapI64; \
	FRACTION(A); Get sine; I64Mul; WHOLE(A); SHR(32); I64Add; SHR(32); \
	WHOLE(A); Get sine; I64Mul; I64Add; \
	NEGATE(sign); I64Store $(entry)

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

// func halves2(jobs []Job, locals *local2, globals *fixed.Matrix3, stamps *uint64, stamp uint64, sine *cubic.Segment) (done int, changed bool)
TEXT ·halves2(SB), NOSPLIT, $640-73 // BLOCK × 32
	MOVD jobs_base+0(FP), JOB
	MOVB $0, changed+72(FP)
	Block
	Loop
		Get JOB; Tee FIRST; I64Const $(8*BLOCK); I64Add; Tee A; LIMIT; Tee B
		Get A; Get B; I64LtU; Select; Set END

		MOVD $0(SP), AXES
		Block
		Loop
			I64Load32U Job_Row(JOB); ELEMENT(locals+24(FP), 40); Set LOCAL

			// The quadrant gives the signs, and the distance to the nearest half turn
			// the rest, split as cubic.Split does. The cosine reads the table backwards.
			I64Load 16(LOCAL); SHL(32); Tee A; SAR(63); Set SINE_SIGN
			Get A; SHL(1); Tee A; SAR(63); Tee B; Get SINE_SIGN; I64Xor; Set COSINE_SIGN
			Get A; SAR(33); NEGATE(B); Tee A; SHL(43); SAR(43); Set DISTANCE
			Get A; I64Const $0x100000; I64Add; SHR(21); I64Const $24; I64Mul; Tee SEGMENT
			I64Load sine+56(FP); Tee B; I64Add; Set A
			AT(I64Add, SINE)
			Get B; I64Const $(512*24); I64Add; Get SEGMENT; I64Sub; Set A
			AT(I64Sub, COSINE)

			I64Load 24(LOCAL); Set A
			SCALED(0, COSINE, COSINE_SIGN)
			SCALED(8, SINE, SINE_SIGN)
			I64Load 32(LOCAL); Set A
			Get SINE_SIGN; I64Const $-1; I64Xor; Set SINE_SIGN
			SCALED(16, SINE, SINE_SIGN)
			SCALED(24, COSINE, COSINE_SIGN)
			NEXT
		End
		End

		// An unsure job ends its block, and is the first of the next.
		Get JOB; Tee END; Get FIRST; I64Eq; BrIf $1
		MOVD FIRST, JOB
		MOVD $0(SP), AXES
		Loop
			I64Load32U Job_Row(JOB); Tee A; ELEMENT(locals+24(FP), 40); Set LOCAL
			Get A; ELEMENT(globals+32(FP), 48); Set GLOBAL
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
				// Where the origin has moved, the rest needs no comparing.
				Get A; ELEMENT(globals+32(FP), 48); Set PARENT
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
				I64Load32U Job_Row(JOB); ELEMENT(stamps+40(FP), 8); I32WrapI64
				I64Load stamp+48(FP); I64Store $0
				MOVB $1, changed+72(FP)
			End
			NEXT
		End
		Get JOB; LIMIT; I64Ne; BrIf $0
	End
	End
	Get JOB; I64Load jobs_base+0(FP); I64Sub; SHR(3); Set A
	MOVD A, done+64(FP)
	RET
