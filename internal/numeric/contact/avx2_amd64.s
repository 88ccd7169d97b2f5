//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// A contact has a 64-bit lane, of which only the low half means anything between
// products. So a logical shift serves for an arithmetic one, and the 32-bit sums,
// minima and maxima may leave what they like in the high half.
//
//	SI  the block     R8 to R11  the four bodies A     Y0, Y1  the spins of A and B
//	DI  the bodies    R12, R13,  the four bodies B     Y2, Y3  the normal
//	CX  the end       AX, BX                           Y13 to Y15  0, 2^25 and 2^29

#define WIDE(name, value) \
	DATA name<>+0(SB)/8, $value; DATA name<>+8(SB)/8, $value; \
	DATA name<>+16(SB)/8, $value; DATA name<>+24(SB)/8, $value; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

WIDE(half26, 0x2000000)
WIDE(half28, 0x8000000)
WIDE(half30, 0x20000000)
WIDE(one30, 0x40000000)
WIDE(maxImpulse, const_MaxImpulse)
WIDE(maxGrip, const_maxGrip)
WIDE(leastBias, -const_MaxPush)
WIDE(maxGap, const_maxGap)
WIDE(leastGap, -const_maxGap)

DATA lows<>+0(SB)/8, $0x200000000
DATA lows<>+8(SB)/8, $0x600000004
GLOBL lows<>(SB), RODATA|NOPTR, $32

#define FIRST Block_Points
#define SECOND (Block_Points+Row__size)
#define LANE 16

#define LOAD(field, y) VPMOVZXDQ (field)(SI), y
#define PACK(y) VMOVDQU lows<>(SB), Y12; VPERMD y, Y12, Y12
#define STORE(y, field) PACK(y); VMOVDQU X12, (field)(SI)
#define ROUND26(y) VPADDQ Y14, y, y; VPSRLQ $26, y, y
#define ROUND30(y) VPADDQ Y15, y, y; VPSRLQ $30, y, y

// TIMES sets to to the product of a field and y.
#define TIMES(field, y, to) LOAD(field, to); VPMULDQ y, to, to

#define BEGIN \
	MOVQ blocks_base+0(FP), SI; MOVQ blocks_len+8(FP), CX; MOVQ bodies_base+24(FP), DI; \
	IMULQ $Block__size, CX; ADDQ SI, CX; \
	VPXOR Y13, Y13, Y13; VMOVDQU half26<>(SB), Y14; VMOVDQU half30<>(SB), Y15

#define BODY(field, r) MOVL (field)(SI), r; SHLQ $5, r; ADDQ DI, r

#define BODIES \
	BODY(Block_A, R8); BODY(Block_A+4, R9); BODY(Block_A+8, R10); BODY(Block_A+12, R11); \
	BODY(Block_B, R12); BODY(Block_B+4, R13); BODY(Block_B+8, AX); BODY(Block_B+12, BX); \
	LOAD(Block_NX, Y2); LOAD(Block_NY, Y3)

// GATHER reads three values of four bodies. The first two share the lanes of xy.
#define GATHER(at, p, q, r, s, xy, spin) \
	VMOVDQU at(p), X11; VINSERTI128 $1, at(r), Y11, Y11; \
	VMOVDQU at(q), X12; VINSERTI128 $1, at(s), Y12, Y12; \
	VPUNPCKLQDQ Y12, Y11, xy; VPUNPCKHQDQ Y12, Y11, spin

// SCATTER writes velocities, and 0 to the blank after each.
#define SCATTER(xy, spin, p, q, r, s) \
	VPBLENDD $0xaa, Y13, spin, spin; \
	VPUNPCKLQDQ spin, xy, Y11; VPUNPCKHQDQ spin, xy, Y12; \
	VMOVDQU X11, (p); VMOVDQU X12, (q); VEXTRACTI128 $1, Y11, (r); VEXTRACTI128 $1, Y12, (s)

// Y4 and Y5 are the velocities of A and B.
#define VELOCITIES GATHER(0, R8, R9, R10, R11, Y4, Y0); GATHER(0, R12, R13, AX, BX, Y5, Y1)

// MOVE applies the impulses Y7 along the normal and Y8 along the tangent, and stores the bodies.
#define MOVE \
	VPMULDQ Y7, Y2, Y9; VPMULDQ Y8, Y3, Y10; VPSUBQ Y10, Y9, Y9; ROUND30(Y9); \
	VPMULDQ Y7, Y3, Y10; VPMULDQ Y8, Y2, Y11; VPADDQ Y11, Y10, Y10; ROUND30(Y10); \
	LOAD(Block_Share, Y6); \
	VPMULDQ Y6, Y9, Y7; ROUND30(Y7); \
	VPMULDQ Y6, Y10, Y8; VPADDQ Y15, Y8, Y8; VPSLLQ $2, Y8, Y8; VPBLENDD $0xaa, Y8, Y7, Y7; \
	VPSLLQ $32, Y10, Y10; VPBLENDD $0xaa, Y10, Y9, Y9; \
	VPSUBD Y7, Y4, Y4; VPSUBD Y7, Y9, Y9; VPADDD Y9, Y5, Y5; \
	SCATTER(Y4, Y0, R8, R9, R10, R11); SCATTER(Y5, Y1, R12, R13, AX, BX)

// OPEN sets Y6 to the speed at which the centres part, and Y7, the impulse so far, to 0.
// It leaves the speed at which they slide on the stack.
#define OPEN \
	VPSUBD Y4, Y5, Y8; VPSRLQ $32, Y8, Y9; \
	VPMULDQ Y2, Y8, Y6; VPMULDQ Y3, Y9, Y10; VPADDQ Y10, Y6, Y6; ROUND30(Y6); \
	VPMULDQ Y2, Y9, Y9; VPMULDQ Y3, Y8, Y8; VPSUBQ Y8, Y9, Y9; ROUND30(Y9); VMOVDQU Y9, (SP); \
	VPXOR Y7, Y7, Y7

// CORRECT takes a speed of the centres in Y8. It sets Y9 to the row's old impulse, and
// Y8 to the one that stops its point.
#define CORRECT(row) \
	TIMES(row+Row_LeverB, Y1, Y9); TIMES(row+Row_LeverA, Y0, Y10); VPSUBQ Y10, Y9, Y9; ROUND26(Y9); \
	VPADDD Y9, Y8, Y8; TIMES(row+Row_Mass, Y8, Y10); ROUND30(Y10); \
	LOAD(row+Row_Impulse, Y9); VPSUBD Y10, Y9, Y8

// TURN stores the new impulse Y8, makes Y8 the change from Y9, and applies that to the spins.
#define TURN(row) \
	STORE(Y8, row+Row_Impulse); VPSUBD Y9, Y8, Y8; \
	TIMES(row+Row_GainA, Y8, Y9); ROUND26(Y9); VPSUBD Y9, Y0, Y0; \
	TIMES(row+Row_GainB, Y8, Y10); ROUND26(Y10); VPADDD Y10, Y1, Y1

#define PUSH(row) VPMAXSD Y13, Y8, Y8; VPMINSD maxImpulse<>(SB), Y8, Y8; TURN(row); VPADDD Y8, Y7, Y7

#define SOFT(row, gap) \
	LOAD(gap, Y9); VPCMPGTD Y13, Y9, Y12; \
	TIMES(Block_Rate, Y9, Y8); ROUND30(Y8); VPMAXSD leastBias<>(SB), Y8, Y8; VBLENDVPS Y12, Y9, Y8, Y8; \
	LOAD(Block_Softness, Y11); VBLENDVPS Y12, one30<>(SB), Y11, Y11; \
	VPADDD Y6, Y8, Y8; VPADDD Y7, Y8, Y8; CORRECT(row); \
	VPMULDQ Y11, Y8, Y8; ROUND30(Y8); PUSH(row)

#define RIGID(row, gap) \
	LOAD(gap, Y8); VPMAXSD Y13, Y8, Y8; VPADDD Y6, Y8, Y8; VPADDD Y7, Y8, Y8; CORRECT(row); PUSH(row)

// RUB solves friction, and leaves the change of its impulse in Y8.
#define RUB \
	VMOVDQU (FIRST+Row_Impulse)(SI), X11; VPADDD (SECOND+Row_Impulse)(SI), X11, X11; \
	VPOR Block_Pushed(SI), X11, X12; VMOVDQU X12, Block_Pushed(SI); \
	VPMOVZXDQ X11, Y11; TIMES(Block_Friction, Y11, Y6); ROUND30(Y6); VPMINSD maxGrip<>(SB), Y6, Y6; VPSLLD $4, Y6, Y6; \
	VMOVDQU (SP), Y8; LOAD(Block_Conveyor, Y9); VPSUBD Y9, Y8, Y8; CORRECT(Block_Tangent); \
	VPSUBD Y6, Y13, Y10; VPMAXSD Y10, Y8, Y8; VPMINSD Y6, Y8, Y8; TURN(Block_Tangent)

// MEASURE takes how far the centres have parted in Y6, and the turns in Y0 and Y1.
#define MEASURE(row, lane) \
	TIMES(row+Row_LeverB, Y1, Y9); TIMES(row+Row_LeverA, Y0, Y10); VPSUBQ Y10, Y9, Y9; \
	VPADDQ half28<>(SB), Y9, Y9; VPSRLQ $28, Y9, Y9; \
	LOAD(Block_Start+lane, Y8); VPADDD Y6, Y8, Y8; VPADDD Y9, Y8, Y8; \
	VPMAXSD leastGap<>(SB), Y8, Y8; VPMINSD maxGap<>(SB), Y8, Y8; VPSLLD $2, Y8, Y8; STORE(Y8, Block_Gap+lane)

// SPUN sets Y9 to the sum of the impulses Y6, Y7 and Y8 times one of their gains.
#define SPUN(gain) \
	TIMES(FIRST+gain, Y6, Y9); TIMES(SECOND+gain, Y7, Y10); VPADDQ Y10, Y9, Y9; \
	TIMES(Block_Tangent+gain, Y8, Y10); VPADDQ Y10, Y9, Y9; ROUND26(Y9)

// func vectorWarm(blocks []Block, bodies []Body)
TEXT ·vectorWarm(SB), NOSPLIT, $0-48
	BEGIN
	JMP test

block:
	BODIES
	VELOCITIES
	LOAD(FIRST+Row_Impulse, Y6)
	LOAD(SECOND+Row_Impulse, Y7)
	LOAD(Block_Tangent+Row_Impulse, Y8)
	SPUN(Row_GainA)
	VPSUBD Y9, Y0, Y0
	SPUN(Row_GainB)
	VPADDD Y9, Y1, Y1
	VPADDD Y6, Y7, Y7
	MOVE
	ADDQ   $Block__size, SI

test:
	CMPQ SI, CX
	JB   block
	VZEROUPPER
	RET

// func vectorSolve(blocks []Block, bodies []Body)
TEXT ·vectorSolve(SB), NOSPLIT, $32-48
	BEGIN
	JMP test

block:
	BODIES
	VELOCITIES
	OPEN
	SOFT(FIRST, Block_Gap)
	SOFT(SECOND, Block_Gap+LANE)
	RUB
	MOVE
	ADDQ $Block__size, SI

test:
	CMPQ SI, CX
	JB   block
	VZEROUPPER
	RET

// func vectorRelax(blocks []Block, bodies []Body)
TEXT ·vectorRelax(SB), NOSPLIT, $32-48
	BEGIN
	JMP test

block:
	BODIES
	GATHER(Body_TravelX, R8, R9, R10, R11, Y4, Y0)
	GATHER(Body_TravelX, R12, R13, AX, BX, Y5, Y1)
	VPSRAD  $1, Y4, Y4
	VPSRAD  $1, Y5, Y5
	VPSUBD  Y4, Y5, Y8
	VPSRLQ  $32, Y8, Y9
	VPMULDQ Y2, Y8, Y6
	VPMULDQ Y3, Y9, Y9
	VPADDQ  Y9, Y6, Y6
	VPADDQ  one30<>(SB), Y6, Y6
	VPSRLQ  $31, Y6, Y6
	MEASURE(FIRST, 0)
	MEASURE(SECOND, LANE)
	VELOCITIES
	OPEN
	RIGID(FIRST, Block_Gap)
	RIGID(SECOND, Block_Gap+LANE)
	RUB
	MOVE
	ADDQ    $Block__size, SI

test:
	CMPQ SI, CX
	JB   block
	VZEROUPPER
	RET
