//go:build !purego

#include "textflag.h"
#include "go_asm.h"

#define GROUP group2__size
#define ENTRIES group2_entry
#define SIGNS group2_sign
#include "avx2_amd64.h"

#define SCALE(i) (group2_scale+32*i)(DI)

// The sizes of a local and of a global, in words.
#define LOCAL 5
#define GLOBAL 6

CONSTANT(quarterTurn, 0x4000000000000000)
CONSTANT(halfSegment, 0x200000)
CONSTANT(segmentSize, 24)
CONSTANT(lowByte, 0xff)
CONSTANT(sure, 0x3ff80000)
CONSTANT(one, 0x100000000)

// func load2(groups []group2, jobs *Job, locals *local2)
TEXT ·load2(SB), NOSPLIT, $0-40
	MOVQ     groups_base+0(FP), DI
	MOVQ     groups_len+8(FP), CX
	MOVQ     jobs+24(FP), SI
	MOVQ     locals+32(FP), BX
	VPXOR    Y8, Y8, Y8
	VPCMPEQQ Y9, Y9, Y9

loop:
	ROWS(Job_Row, SI, LOCAL)

	// Translation.
	PAIR(0, BX, Y0, Y1)
	ABS(Y8, Y0, Y2)
	ABS(Y8, Y1, Y3)
	VMOVDQU Y0, ENTRY(4)
	VMOVDQU Y1, ENTRY(5)
	VMOVDQU Y2, SIGN(4)
	VMOVDQU Y3, SIGN(5)

	// Scale.
	PAIR(24, BX, Y0, Y1)
	ABS(Y8, Y0, Y2)
	ABS(Y8, Y1, Y3)
	VMOVDQU Y0, SCALE(0)
	VMOVDQU Y1, SCALE(1)

	// The rotation's quadrant gives the signs of the sine (Y4) and cosine (Y5).
	HALVES(16, BX)
	VPUNPCKLQDQ Y15, Y14, Y0
	VPSLLQ      $32, Y0, Y4
	VPADDQ      quarterTurn<>(SB), Y4, Y5
	VPCMPGTQ    Y4, Y8, Y4
	VPCMPGTQ    Y5, Y8, Y5
	VPXOR       Y5, Y2, Y1
	VMOVDQU     Y1, SIGN(0)
	VPXOR       Y4, Y2, Y1
	VMOVDQU     Y1, SIGN(1)
	VPXOR       Y9, Y4, Y4
	VPXOR       Y4, Y3, Y1
	VMOVDQU     Y1, SIGN(2)
	VPXOR       Y5, Y3, Y1
	VMOVDQU     Y1, SIGN(3)

	// Twice the distance to the nearest half turn, split as cubic.Split does.
	VPADDD   Y0, Y0, Y0
	VPABSD   Y0, Y0
	VPSLLD   $10, Y0, Y1
	VMOVDQU  Y1, group2_offset(DI)
	VPADDD   halfSegment<>(SB), Y0, Y0
	VPSRLD   $22, Y0, Y0
	VPMULUDQ segmentSize<>(SB), Y0, Y0
	VMOVDQU  Y0, group2_segment(DI)
	NEXT(loop)
	RET

// SEGMENT is cubic.Segment.At for the rows at R8 to R11 from base, given the
// offset as d, d<<2 and d>>6. The slope has 42 bits, so it is multiplied in two
// parts, and without its two lowest bits. That adds an error below 2^-47, for
// which the table's margin has room. Y7 gets the lanes that are unsure.
#define SEGMENT(base, d, dHigh, dLow, value) \
	VMOVDQU     (base)(R8*1), X14; \
	VMOVDQU     (base)(R9*1), X15; \
	VINSERTI128 $1, (base)(R10*1), Y14, Y14; \
	VINSERTI128 $1, (base)(R11*1), Y15, Y15; \
	VPUNPCKLQDQ Y15, Y14, value; \
	VPUNPCKHQDQ Y15, Y14, Y13; \
	VMOVDQU     8(base)(R8*1), X14; \
	VMOVDQU     8(base)(R9*1), X15; \
	VINSERTI128 $1, 8(base)(R10*1), Y14, Y14; \
	VINSERTI128 $1, 8(base)(R11*1), Y15, Y15; \
	VPUNPCKHQDQ Y15, Y14, Y14; \
	VPSRLQ      $32, Y14, Y15; \
	VPMULDQ     d, Y15, Y15; \
	VPSRLQ      $20, Y15, Y15; \
	VPADDD      Y14, Y15, Y15; \
	VPMULDQ     d, Y15, Y15; \
	VPSRLQ      $20, Y15, Y15; \
	VPADDQ      Y13, Y15, Y15; \
	VPSRLQ      $10, Y15, Y14; \
	VPMULDQ     dHigh, Y14, Y14; \
	VPSRLQ      $2, Y15, Y15; \
	VPAND       Y9, Y15, Y15; \
	VPMULDQ     dLow, Y15, Y15; \
	VPADDQ      Y14, value, value; \
	VPADDQ      Y15, value, value; \
	VPAND       Y10, value, Y15; \
	VPCMPEQQ    Y8, Y15, Y15; \
	VPOR        Y15, Y7, Y7; \
	VPSRLQ      $30, value, value

// SCALED multiplies a scale by a sine of at most 1. If it is 1, its low word is
// 0 and its mask is set.
#define SCALED(sine, isOne, scale, scaleHigh, result) \
	VPMULUDQ sine, scale, Y14; \
	VPMULUDQ sine, scaleHigh, Y15; \
	VPAND    isOne, scale, Y13; \
	VPSRLQ   $32, Y14, Y14; \
	VPADDQ   Y13, Y15, Y15; \
	VPADDQ   Y14, Y15, Y15; \
	VMOVDQU  Y15, result

// func rotate2(groups []group2, sine *cubic.Segment) (unsure uint64)
TEXT ·rotate2(SB), NOSPLIT, $0-40
	MOVQ    groups_base+0(FP), DI
	MOVQ    groups_len+8(FP), CX
	MOVQ    sine+24(FP), BX
	LEAQ    (512*24)(BX), R12
	XORL    DX, DX
	VPXOR   Y8, Y8, Y8
	VMOVDQU lowByte<>(SB), Y9
	VMOVDQU sure<>(SB), Y10

loop:
	MOVQ    (group2_segment+0)(DI), R8
	MOVQ    (group2_segment+8)(DI), R9
	MOVQ    (group2_segment+16)(DI), R10
	MOVQ    (group2_segment+24)(DI), R11
	VMOVDQU SCALE(0), Y5
	VMOVDQU SCALE(1), Y6
	VPOR    Y5, Y6, Y7
	VMOVDQU group2_offset(DI), Y2
	VPSRAD  $11, Y2, Y0
	VPSRAD  $9, Y2, Y1
	VPSRAD  $17, Y2, Y2
	SEGMENT(BX, Y0, Y1, Y2, Y3)

	// The cosine reads the table backwards.
	NEGQ   R8
	NEGQ   R9
	NEGQ   R10
	NEGQ   R11
	VPSUBD Y0, Y8, Y0
	VPSUBD Y1, Y8, Y1
	VPSUBD Y2, Y8, Y2
	SEGMENT(R12, Y0, Y1, Y2, Y4)

	NOTE(Y7)

	VPCMPEQQ one<>(SB), Y3, Y0
	VPCMPEQQ one<>(SB), Y4, Y1
	VPSRLQ   $32, Y5, Y2
	VPSRLQ   $32, Y6, Y7
	SCALED(Y4, Y1, Y5, Y2, ENTRY(0))
	SCALED(Y3, Y0, Y5, Y2, ENTRY(1))
	SCALED(Y3, Y0, Y6, Y7, ENTRY(2))
	SCALED(Y4, Y1, Y6, Y7, ENTRY(3))
	NEXT(loop)

	MOVQ groups_len+8(FP), CX
	NOTED(unsure+32(FP))
	RET

// func sign2(groups []group2)
TEXT ·sign2(SB), NOSPLIT, $0-24
	MOVQ groups_base+0(FP), DI
	MOVQ groups_len+8(FP), CX

loop:
	SIGNED(0)
	SIGNED(1)
	SIGNED(2)
	SIGNED(3)
	SIGNED(4)
	SIGNED(5)
	NEXT(loop)
	RET

// AXIS loads an axis of the parents: absolute values and their high words into
// registers, and signs into the group's fields that are free by now.
#define AXIS(offset, x, xHigh, xSign, y, yHigh, ySign) \
	PAIR(offset, BX, x, y); \
	ABS(Y8, x, Y14); \
	ABS(Y8, y, Y15); \
	VMOVDQU Y14, xSign; \
	VMOVDQU Y15, ySign; \
	VPSRLQ  $32, x, xHigh; \
	VPSRLQ  $32, y, yHigh

// DIRECTION is TransformDirection of the entries i and j, into Y12 and Y13.
#define DIRECTION(i, j) \
	FACTOR(i); \
	MUL(Y0, Y1, SCALE(0), Y12); \
	MUL(Y2, Y3, SCALE(1), Y13); \
	FACTOR(j); \
	MUL(Y4, Y5, group2_segment(DI), Y14); \
	VPADDQ Y14, Y12, Y12; \
	MUL(Y6, Y7, group2_offset(DI), Y14); \
	VPADDQ Y14, Y13, Y13

// func multiply2(groups []group2, jobs *Job, globals *fixed.Matrix3, ahead *Job, locals *local2)
TEXT ·multiply2(SB), NOSPLIT, $0-56
	MOVQ groups_base+0(FP), DI
	MOVQ groups_len+8(FP), CX
	MOVQ jobs+24(FP), SI
	MOVQ globals+32(FP), BX
	MOVQ ahead+40(FP), DX
	MOVQ locals+48(FP), R12

loop:
	ROWS(Job_Row, DX, LOCAL)
	PREFETCH(32, R12)
	ADDQ $32, DX
	ROWS(Job_Row, SI, GLOBAL)
	PREFETCH(40, BX)

	ROWS(Job_Parent, SI, GLOBAL)
	VPXOR Y8, Y8, Y8
	AXIS(0, Y0, Y1, SCALE(0), Y2, Y3, SCALE(1))
	AXIS(16, Y4, Y5, group2_segment(DI), Y6, Y7, group2_offset(DI))

	DIRECTION(0, 1)
	VMOVDQU Y12, ENTRY(0)
	VMOVDQU Y13, ENTRY(1)
	DIRECTION(2, 3)
	VMOVDQU Y12, ENTRY(2)
	VMOVDQU Y13, ENTRY(3)
	DIRECTION(4, 5)
	PAIR(32, BX, Y8, Y9)
	VPADDQ  Y8, Y12, Y12
	VPADDQ  Y9, Y13, Y13
	VMOVDQU Y12, ENTRY(4)
	VMOVDQU Y13, ENTRY(5)
	NEXT(loop)
	RET

// func store2(groups []group2, jobs *Job, globals *fixed.Matrix3, stamps *uint64, stamp uint64) (changed bool)
TEXT ·store2(SB), NOSPLIT, $0-57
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
	STAMP(Y0, Y1)
	NEXT(loop)

	CMPL  DX, $15
	SETNE changed+56(FP)
	RET
