//go:build !purego

#include "textflag.h"
#include "go_asm.h"

#define GROUP group3__size
#define ENTRIES group3_entry
#define SIGNS group3_sign
#include "avx2_amd64.h"

#define TEMP(i) (32*(i))(R13)

// The sizes of a local and of a global, in words.
#define LOCAL 10
#define GLOBAL 12

CONSTANT(two, 0x200000000)
CONSTANT(seven, 7)
CONSTANT(half, 0x200000000000000)
CONSTANT(restBias, 0x10000000000)
CONSTANT(highBias, 0x400000000)

// The rotation is computed as portable3 does it, with the type long. The nine
// products are in the first eighteen places of TEMP, high before rest.
#define XX 0
#define YY 2
#define ZZ 4
#define XY 6
#define YZ 8
#define ZX 10
#define XW 12
#define YW 14
#define ZW 16
#define SCALES 18

// SPLIT turns a component into its low 3 bits, those times 8, and the rest of
// it. Y12 collects the bits that show it out of range.
#define SPLIT(high, low, low8) \
	VPADDQ two<>(SB), high, Y14; \
	VPOR   Y14, Y12, Y12; \
	VPAND  seven<>(SB), high, low; \
	VPSLLQ $3, low, low8; \
	VPSRLQ $3, high, high

#define TIMES(aHigh, aLow, aLow8, bHigh, bLow, bLow8, i) \
	VPMULDQ aHigh, bHigh, Y14; \
	VMOVDQU Y14, TEMP(i); \
	VPMULDQ aHigh, bLow8, Y14; \
	VPMULDQ aLow8, bHigh, Y15; \
	VPADDQ  Y15, Y14, Y14; \
	VPMULDQ aLow, bLow, Y15; \
	VPADDQ  Y15, Y14, Y14; \
	VMOVDQU Y14, TEMP(i+1)

// AXIS loads a scale into Y8 to Y11, as FACTOR would. Y12 collects its bits.
#define AXIS(i) \
	VMOVDQU TEMP(SCALES+i), Y8; \
	ABS(Y7, Y8, Y11); \
	VPOR    Y8, Y12, Y12; \
	VPSRLQ  $32, Y8, Y9; \
	VPAND   highWord<>(SB), Y8, Y10

// SCALED sets an entry to twice the long in Y0 and Y1, times the scale. The
// long comes with biases that cancel, since AVX2 cannot shift signed values.
#define SCALED(entry) \
	VPSRLQ   $6, Y1, Y2; \
	VPADDQ   Y0, Y2, Y2; \
	VPCMPGTQ Y2, Y7, Y2; \
	VPADDQ   Y2, Y1, Y1; \
	VPSRLQ   $6, Y1, Y1; \
	VPADDQ   Y1, Y0, Y0; \
	VPXOR    Y2, Y0, Y0; \
	VPSRLQ   $57, Y0, Y1; \
	VPSRLQ   $25, Y0, Y0; \
	VPXOR    Y11, Y2, Y2; \
	VMOVDQU  Y2, SIGN(entry); \
	SIZE(Y0, Y1, Y8, Y9, Y10, Y14, Y15); \
	VMOVDQU  Y14, ENTRY(entry)

// DIAGONAL takes the entry from 1/2 - a - b, and OTHER from a + b or a - b. The
// biases are in Y4 (high), Y5 (high, plus 1/2) and Y6 (rest).
#define DIAGONAL(entry, a, b) \
	VPSUBQ TEMP(a), Y5, Y0; \
	VPSUBQ TEMP(a+1), Y6, Y1; \
	VPSUBQ TEMP(b), Y0, Y0; \
	VPSUBQ TEMP(b+1), Y1, Y1; \
	SCALED(entry)

#define OTHER(entry, a, op, b) \
	VPADDQ TEMP(a), Y4, Y0; \
	VPADDQ TEMP(a+1), Y6, Y1; \
	op     TEMP(b), Y0, Y0; \
	op     TEMP(b+1), Y1, Y1; \
	SCALED(entry)

#define TRANSLATION(entry, x) \
	ABS(Y7, x, Y14); \
	VMOVDQU x, ENTRY(entry); \
	VMOVDQU Y14, SIGN(entry)

// func load3(groups []group3, jobs *Job, locals *local3, temp *spill) (large uint64)
TEXT ·load3(SB), NOSPLIT, $0-56
	MOVQ groups_base+0(FP), DI
	MOVQ groups_len+8(FP), CX
	MOVQ jobs+24(FP), SI
	MOVQ locals+32(FP), BX
	MOVQ temp+40(FP), R13
	XORL DX, DX

loop:
	ROWS(Job_Row, SI, LOCAL)
	VPXOR Y7, Y7, Y7
	PAIR(0, BX, Y1, Y2)
	TRANSLATION(9, Y1)
	TRANSLATION(10, Y2)
	PAIR(16, BX, Y1, Y0)
	TRANSLATION(11, Y1)
	PAIR(32, BX, Y3, Y6)
	PAIR(48, BX, Y9, Y1)
	PAIR(64, BX, Y2, Y4)
	VMOVDQU Y1, TEMP(SCALES)
	VMOVDQU Y2, TEMP(SCALES+1)
	VMOVDQU Y4, TEMP(SCALES+2)

	VPXOR Y12, Y12, Y12
	SPLIT(Y0, Y1, Y2)
	SPLIT(Y3, Y4, Y5)
	SPLIT(Y6, Y7, Y8)
	SPLIT(Y9, Y10, Y11)
	VPSRLQ $34, Y12, Y13
	TIMES(Y0, Y1, Y2, Y0, Y1, Y2, XX)
	TIMES(Y3, Y4, Y5, Y3, Y4, Y5, YY)
	TIMES(Y6, Y7, Y8, Y6, Y7, Y8, ZZ)
	TIMES(Y0, Y1, Y2, Y3, Y4, Y5, XY)
	TIMES(Y3, Y4, Y5, Y6, Y7, Y8, YZ)
	TIMES(Y6, Y7, Y8, Y0, Y1, Y2, ZX)
	TIMES(Y0, Y1, Y2, Y9, Y10, Y11, XW)
	TIMES(Y3, Y4, Y5, Y9, Y10, Y11, YW)
	TIMES(Y6, Y7, Y8, Y9, Y10, Y11, ZW)

	VPXOR   Y7, Y7, Y7
	VPSUBQ  highBias<>(SB), Y7, Y4
	VPADDQ  half<>(SB), Y4, Y5
	VMOVDQU restBias<>(SB), Y6
	AXIS(0)
	DIAGONAL(0, YY, ZZ)
	OTHER(1, XY, VPADDQ, ZW)
	OTHER(2, ZX, VPSUBQ, YW)
	AXIS(1)
	OTHER(3, XY, VPSUBQ, ZW)
	DIAGONAL(4, ZZ, XX)
	OTHER(5, YZ, VPADDQ, XW)
	AXIS(2)
	OTHER(6, ZX, VPADDQ, YW)
	OTHER(7, YZ, VPSUBQ, XW)
	DIAGONAL(8, XX, YY)

	VPSRLQ   $58, Y12, Y12
	VPOR     Y13, Y12, Y12
	VPCMPGTQ Y7, Y12, Y12
	NOTE(Y12)
	NEXT(loop)

	MOVQ groups_len+8(FP), CX
	NOTED(large+48(FP))
	RET

#define SIGNED3(i) SIGNED(i); SIGNED(i+1); SIGNED(i+2)

// func sign3(groups []group3)
TEXT ·sign3(SB), NOSPLIT, $0-24
	MOVQ groups_base+0(FP), DI
	MOVQ groups_len+8(FP), CX

loop:
	SIGNED3(0)
	SIGNED3(3)
	SIGNED3(6)
	SIGNED3(9)
	NEXT(loop)
	RET

// KEEP puts entry i of the parents in TEMP: absolute value, high word and sign.
#define KEEP(i, x) \
	ABS(Y7, x, Y14); \
	VPSRLQ  $32, x, Y15; \
	VMOVDQU x, TEMP(3*i); \
	VMOVDQU Y15, TEMP(3*i+1); \
	VMOVDQU Y14, TEMP(3*i+2)

#define TERM(i, product) MUL(TEMP(3*i), TEMP(3*i+1), TEMP(3*i+2), product)

// ALONG adds the parents' entries i, j and k, times an entry, to Y0, Y1 and Y2.
#define ALONG(entry, i, j, k) \
	FACTOR(entry); \
	TERM(i, Y14); \
	VPADDQ Y14, Y0, Y0; \
	TERM(j, Y14); \
	VPADDQ Y14, Y1, Y1; \
	TERM(k, Y14); \
	VPADDQ Y14, Y2, Y2

// func multiply3(groups []group3, jobs *Job, globals *fixed.Matrix4, ahead *Job, locals *local3, temp *spill)
TEXT ·multiply3(SB), NOSPLIT, $0-64
	MOVQ  groups_base+0(FP), DI
	MOVQ  groups_len+8(FP), CX
	MOVQ  jobs+24(FP), SI
	MOVQ  globals+32(FP), BX
	MOVQ  ahead+40(FP), DX
	MOVQ  locals+48(FP), R12
	MOVQ  temp+56(FP), R13
	VPXOR Y7, Y7, Y7

loop:
	ROWS(Job_Row, DX, LOCAL)
	PREFETCH(0, R12)
	PREFETCH(64, R12)
	ADDQ $32, DX
	ROWS(Job_Row, SI, GLOBAL)
	PREFETCH(0, BX)
	PREFETCH(64, BX)

	ROWS(Job_Parent, SI, GLOBAL)
	PAIR(0, BX, Y0, Y1)
	KEEP(0, Y0)
	KEEP(1, Y1)
	PAIR(16, BX, Y0, Y1)
	KEEP(2, Y0)
	KEEP(3, Y1)
	PAIR(32, BX, Y0, Y1)
	KEEP(4, Y0)
	KEEP(5, Y1)
	PAIR(48, BX, Y0, Y1)
	KEEP(6, Y0)
	KEEP(7, Y1)
	PAIR(64, BX, Y0, Y3)
	KEEP(8, Y0)
	PAIR(80, BX, Y4, Y5)

	// Each column starts from Y0 to Y2. The origin is first, and starts from the parent's.
	VMOVDQU Y3, Y0
	VMOVDQU Y4, Y1
	VMOVDQU Y5, Y2
	MOVQ    DI, AX
	ADDQ    $(4*96), DI

column:
	SUBQ    $96, DI
	ALONG(0, 0, 1, 2)
	ALONG(1, 3, 4, 5)
	ALONG(2, 6, 7, 8)
	VMOVDQU Y0, ENTRY(0)
	VMOVDQU Y1, ENTRY(1)
	VMOVDQU Y2, ENTRY(2)
	VPXOR   Y0, Y0, Y0
	VPXOR   Y1, Y1, Y1
	VPXOR   Y2, Y2, Y2
	CMPQ    DI, AX
	JNE     column

	NEXT(loop)
	RET

// func store3(groups []group3, jobs *Job, globals *fixed.Matrix4, stamps *uint64, stamp uint64) (changed bool)
TEXT ·store3(SB), NOSPLIT, $0-57
	MOVQ groups_base+0(FP), DI
	MOVQ groups_len+8(FP), CX
	MOVQ jobs+24(FP), SI
	MOVQ globals+32(FP), BX
	MOVQ stamps+40(FP), R12
	MOVQ stamp+48(FP), R13
	LEAQ SIGN(0), R14
	MOVL $15, DX

loop:
	ROWS(Job_Row, SI, GLOBAL)
	VPCMPEQQ Y0, Y0, Y0
	VMOVDQU  Y0, Y1
	EXCHANGE(ENTRY(0), ENTRY(1), 0, BX, Y0, Y1)
	EXCHANGE(ENTRY(2), ENTRY(3), 16, BX, Y0, Y1)
	EXCHANGE(ENTRY(4), ENTRY(5), 32, BX, Y0, Y1)
	EXCHANGE(ENTRY(6), ENTRY(7), 48, BX, Y0, Y1)
	EXCHANGE(ENTRY(8), ENTRY(9), 64, BX, Y0, Y1)
	EXCHANGE(ENTRY(10), ENTRY(11), 80, BX, Y0, Y1)
	STAMP(Y0, Y1)
	NEXT(loop)

	CMPL  DX, $15
	SETNE changed+56(FP)
	RET
