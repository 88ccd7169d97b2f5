//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// A vector holds one 64-bit value of each of eight jobs, whose rows are at R8 to
// R15 times 8 from a base register. HIGH(a, b, sum) adds a×b / 2^52 to sum, and
// reads only the low 52 bits of a and b.
#define HIGH(a, b, sum) VPMADD52HUQ a, b, sum

// The sizes of a local and of a global, in words.
#define LOCAL 5
#define GLOBAL 6

#define JOBS SI
#define LAST DI // the last eight jobs, which may overlap those before them
#define LOCALS BX
#define GLOBALS DX
#define SERIES CX

// What LOAD and the series leave for the next turn of the loop.
#define MOVE_X Z16
#define MOVE_Y Z17
#define SCALE_X Z18
#define SCALE_Y Z19
#define ANGLE Z20
#define SINE Z21 // absolute values, scaled by 2^50
#define COSINE Z22
#define X Z23 // the argument of the series, scaled by 2^51
#define U Z24 // scaled by 2^52

// Constants.
#define ZERO Z25
#define HALF Z26 // as a U
#define BIAS Z27 // half a step for rounding, and the margin of 2^-47 that the series keep to
#define SURE Z28 // unless these bits of a sine are all 0, the ones above are right
#define STEPS Z29 // those above
#define FRONT Z30
#define BACK Z31

#define CONSTANT(value, register) \
	MOVQ         $value, AX; \
	VPBROADCASTQ AX, register

// These interleave the pairs of two vectors: the first two of each, and the last two.
DATA pairs<>+0(SB)/8, $0x0b0a030209080100
DATA pairs<>+8(SB)/8, $0x0f0e07060d0c0504
GLOBL pairs<>(SB), RODATA|NOPTR, $16

// ROWS reads one field of the eight jobs at p, and multiplies it by words.
#define ROWS(field, p, words) \
	IMUL3L $words, (field+0)(p), R8; \
	IMUL3L $words, (field+8)(p), R9; \
	IMUL3L $words, (field+16)(p), R10; \
	IMUL3L $words, (field+24)(p), R11; \
	IMUL3L $words, (field+32)(p), R12; \
	IMUL3L $words, (field+40)(p), R13; \
	IMUL3L $words, (field+48)(p), R14; \
	IMUL3L $words, (field+56)(p), R15

#define PREFETCH(offset, base) \
	PREFETCHT0 (offset)(base)(R8*8); \
	PREFETCHT0 (offset)(base)(R9*8); \
	PREFETCHT0 (offset)(base)(R10*8); \
	PREFETCHT0 (offset)(base)(R11*8); \
	PREFETCHT0 (offset)(base)(R12*8); \
	PREFETCHT0 (offset)(base)(R13*8); \
	PREFETCHT0 (offset)(base)(R14*8); \
	PREFETCHT0 (offset)(base)(R15*8)

// HALVES loads 16 bytes of the even jobs into Z14, and of the odd ones into Z15.
#define HALVES(offset, base) \
	VMOVDQU      (offset)(base)(R8*8), X14; \
	VMOVDQU      (offset)(base)(R9*8), X15; \
	VINSERTI128  $1, (offset)(base)(R10*8), Y14, Y14; \
	VINSERTI128  $1, (offset)(base)(R11*8), Y15, Y15; \
	VINSERTI64X2 $2, (offset)(base)(R12*8), Z14, Z14; \
	VINSERTI64X2 $2, (offset)(base)(R13*8), Z15, Z15; \
	VINSERTI64X2 $3, (offset)(base)(R14*8), Z14, Z14; \
	VINSERTI64X2 $3, (offset)(base)(R15*8), Z15, Z15

// QUAD loads the first four values of each job. It overwrites Z14 and Z15.
#define QUAD(base, a, b, c, d) \
	VMOVDQU      (base)(R8*8), Y14; \
	VMOVDQU      (base)(R9*8), Y15; \
	VINSERTI64X4 $1, (base)(R10*8), Z14, Z14; \
	VINSERTI64X4 $1, (base)(R11*8), Z15, Z15; \
	VPUNPCKLQDQ  Z15, Z14, c; \
	VPUNPCKHQDQ  Z15, Z14, d; \
	VMOVDQU      (base)(R12*8), Y14; \
	VMOVDQU      (base)(R13*8), Y15; \
	VINSERTI64X4 $1, (base)(R14*8), Z14, Z14; \
	VINSERTI64X4 $1, (base)(R15*8), Z15, b; \
	VPUNPCKHQDQ  b, Z14, Z15; \
	VPUNPCKLQDQ  b, Z14, Z14; \
	VSHUFI64X2   $0x88, Z14, c, a; \
	VSHUFI64X2   $0x88, Z15, d, b; \
	VSHUFI64X2   $0xdd, Z14, c, c; \
	VSHUFI64X2   $0xdd, Z15, d, d

// LOAD reads the locals of the jobs at p, and starts the series. X is the
// distance to the nearest half turn, in quarter turns.
#define LOAD(p) \
	ROWS(Job_Row, p, LOCAL); \
	QUAD(LOCALS, MOVE_X, MOVE_Y, ANGLE, SCALE_X); \
	HALVES(24, LOCALS); \
	VPUNPCKHQDQ  Z15, Z14, SCALE_Y; \
	VPADDD       ANGLE, ANGLE, X; \
	VPABSD       X, X; \
	VPMULUDQ     X, X, U; \
	VPSLLQ       $20, X, X; \
	VPSRLQ       $11, U, U; \
	VPSUBQ       U, HALF, U; \
	VPBROADCASTQ 56(SERIES), SINE; \
	VPBROADCASTQ 120(SERIES), COSINE

// TERM is a step of Horner's rule. HIGH can only add, which is why the series are
// in U: there all their coefficients are positive.
#define TERM(i) \
	VPBROADCASTQ (8*i)(SERIES), Z14; \
	VPBROADCASTQ (64+8*i)(SERIES), Z15; \
	HIGH(U, SINE, Z14); \
	HIGH(U, COSINE, Z15); \
	VMOVDQA64    Z14, SINE; \
	VMOVDQA64    Z15, COSINE

#define FINISH \
	VMOVDQA64 BIAS, Z14; \
	VMOVDQA64 BIAS, Z15; \
	HIGH(X, SINE, Z14); \
	HIGH(U, COSINE, Z15); \
	VMOVDQA64 Z14, SINE; \
	VMOVDQA64 Z15, COSINE

// SIGNED negates x where the top bit of sign is set.
#define SIGNED(sign, x) \
	VPMOVQ2M sign, K5; \
	VPSUBQ   x, ZERO, K5, x

// ABS splits x into its absolute value and a mask of its sign.
#define ABS(x, mask) \
	VPMOVQ2M x, mask; \
	VPABSQ   x, x

// TIMES is Real.Mul of two entries of the parents, a and b, by one of the local
// matrix, wrapping included. It goes by absolute values and signs. The whole part
// of size makes a plain product, and its fraction, moved to the top of 52 bits, a
// high one. The results replace size and sign.
#define TIMES(a, aSign, b, bSign, size, sign) \
	VPMOVQ2M sign, K5; \
	VPSRLQ   $32, size, Z14; \
	VPSLLQ   $20, size, Z15; \
	VPMULLQ  Z14, a, size; \
	VPMULLQ  Z14, b, sign; \
	HIGH(Z15, a, size); \
	HIGH(Z15, b, sign); \
	KXORB    K5, aSign, K6; \
	KXORB    K5, bSign, K5; \
	VPSUBQ   size, ZERO, K6, size; \
	VPSUBQ   sign, ZERO, K5, sign

// AXES writes the axes of four jobs, given their X and their Y as pairs.
#define AXES(x, y, a, b, c, d) \
	VMOVDQA64     x, Z14; \
	VPERMT2Q      y, FRONT, Z14; \
	VPERMT2Q      y, BACK, x; \
	VMOVDQU       Y14, (GLOBALS)(a*8); \
	VEXTRACTI64X4 $1, Z14, (GLOBALS)(b*8); \
	VEXTRACTI64X4 $0, x, (GLOBALS)(c*8); \
	VEXTRACTI64X4 $1, x, (GLOBALS)(d*8)

#define ORIGINS(low, all, a, b, c, d) \
	VMOVDQU       low, 32(GLOBALS)(a*8); \
	VEXTRACTI64X2 $1, all, 32(GLOBALS)(b*8); \
	VEXTRACTI64X2 $2, all, 32(GLOBALS)(c*8); \
	VEXTRACTI64X2 $3, all, 32(GLOBALS)(d*8)

// STAMP writes R10 to a job's stamp, in the array at R9.
#define STAMP(job) \
	MOVL (job*8)(JOBS), R8; \
	MOVQ R10, (R9)(R8*8)

// STAMP_IF does so if the job's bit in AX is set. Instead of branching, it sends
// the other writes to the address in R11.
#define STAMP_IF(job) \
	MOVL    (job*8)(JOBS), R8; \
	LEAQ    (R9)(R8*8), R8; \
	TESTL   $(1<<job), AX; \
	CMOVQEQ R11, R8; \
	MOVQ    R10, (R8)

// func eights2(jobs []Job, locals *local2, globals *fixed.Matrix3, stamps *uint64, stamp uint64, series *[2][8]int64, prefetch bool) (done int, changed bool)
TEXT ·eights2(SB), NOSPLIT, $8-81
	MOVQ      jobs_base+0(FP), JOBS
	MOVQ      jobs_len+8(FP), AX
	LEAQ      -64(JOBS)(AX*8), LAST
	MOVQ      locals+24(FP), LOCALS
	MOVQ      globals+32(FP), GLOBALS
	MOVQ      series+56(FP), SERIES
	MOVB      $0, changed+80(FP)
	VPXORQ    ZERO, ZERO, ZERO
	CONSTANT(0x8000000000000, HALF)
	CONSTANT(0x20008, BIAS)
	CONSTANT(0x3fff0, SURE)
	CONSTANT(-0x40000, STEPS)
	VPMOVZXBQ pairs<>+0(SB), FRONT
	VPMOVZXBQ pairs<>+8(SB), BACK

	LOAD(JOBS)
	TERM(6); TERM(5); TERM(4); TERM(3); TERM(2); TERM(1); TERM(0)
	FINISH

	// Each term waits for the one before. So the series of the next eight jobs are
	// spread among the work on these.
loop:
	// The local matrix: absolute values in Z0 to Z3, signs in Z4 to Z7, and the
	// translation in Z8 and Z9. K7 gets the lanes that are out of reach.
	VPTESTNMQ  SURE, SINE, K1
	VPTESTNMQ  SURE, COSINE, K2
	KORB       K1, K2, K7
	VPANDQ     STEPS, SINE, SINE
	VPANDQ     STEPS, COSINE, COSINE
	VPABSQ     SCALE_X, Z10
	VPABSQ     SCALE_Y, Z11
	VPORQ      Z10, Z11, Z12
	VPSRLQ     $50, Z12, Z12
	VPTESTMQ   Z12, Z12, K1
	KORTESTB   K1, K7
	JNE        stop
	VPSLLQ     $2, Z10, Z10
	VPSLLQ     $2, Z11, Z11
	VPXOR      X0, X0, X0
	VPXOR      X1, X1, X1
	VPXOR      X2, X2, X2
	VPXOR      X3, X3, X3
	HIGH(COSINE, Z10, Z0)
	HIGH(SINE, Z10, Z1)
	HIGH(SINE, Z11, Z2)
	HIGH(COSINE, Z11, Z3)
	VPSLLQ     $32, ANGLE, Z6
	VPSLLQ     $33, ANGLE, Z7
	VPXORQ     SCALE_X, Z6, Z5
	VPXORQ     Z5, Z7, Z4
	VPTERNLOGQ $0x96, SCALE_Y, Z6, Z7 // a ^ b ^ c
	VPTERNLOGQ $0xc3, SCALE_Y, SCALE_Y, Z6 // ^(a ^ b)
	VMOVDQA64  MOVE_X, Z8
	VMOVDQA64  MOVE_Y, Z9

	CMPB    prefetch+64(FP), $0
	JEQ     load
	LEAQ    (6*64)(JOBS), AX
	CMPQ    AX, LAST
	CMOVQHI LAST, AX
	ROWS(Job_Row, AX, LOCAL)
	PREFETCH(32, LOCALS)
	ROWS(Job_Row, AX, GLOBAL)
	PREFETCH(40, GLOBALS)

load:
	LEAQ    64(JOBS), AX
	CMPQ    AX, LAST
	CMOVQHI LAST, AX
	LOAD(AX)
	CMPL    Job_Parent(JOBS), $0
	JLT     roots

	ROWS(Job_Parent, JOBS, GLOBAL)
	QUAD(GLOBALS, Z10, Z11, Z12, Z13)
	TERM(6)
	ABS(Z10, K1)
	ABS(Z11, K2)
	ABS(Z12, K3)
	ABS(Z13, K4)
	VPORQ      Z10, Z11, Z14
	VPTERNLOGQ $0xfe, Z12, Z13, Z14 // a | b | c
	VPSRLQ     $52, Z14, Z14
	VPTESTMQ   Z14, Z14, K7
	KORTESTB   K7, K7
	JNE        stop
	TERM(5)
	TIMES(Z10, K1, Z11, K2, Z0, Z4)
	TIMES(Z12, K3, Z13, K4, Z1, Z5)
	TERM(4)
	VPADDQ     Z1, Z0, Z0
	VPADDQ     Z5, Z4, Z1
	TIMES(Z10, K1, Z11, K2, Z2, Z6)
	TERM(3)
	TIMES(Z12, K3, Z13, K4, Z3, Z7)
	VPADDQ     Z3, Z2, Z2
	VPADDQ     Z7, Z6, Z3
	VPABSQ     Z8, Z4
	VPABSQ     Z9, Z5
	TERM(2)
	TIMES(Z10, K1, Z11, K2, Z4, Z8)
	TIMES(Z12, K3, Z13, K4, Z5, Z9)
	TERM(1)
	VPADDQ      Z5, Z4, Z4
	VPADDQ      Z9, Z8, Z5
	HALVES(32, GLOBALS)
	VPUNPCKLQDQ Z5, Z4, Z8
	VPUNPCKHQDQ Z5, Z4, Z9
	VPADDQ      Z14, Z8, Z8
	VPADDQ      Z15, Z9, Z9

	// The axes are in Z0 to Z3, and the origins of the even and odd jobs in Z8 and
	// Z9. Where all origins have moved, the axes need no comparing.
compare:
	TERM(0)
	ROWS(Job_Row, JOBS, GLOBAL)
	HALVES(32, GLOBALS)
	VPXORQ      Z8, Z14, Z14
	VPXORQ      Z9, Z15, Z15
	VPUNPCKLQDQ Z15, Z14, Z4
	VPUNPCKHQDQ Z15, Z14, Z5
	VPORQ       Z5, Z4, Z4
	VPTESTMQ    Z4, Z4, K7
	FINISH
	KORTESTB    K7, K7
	JCS         store
	QUAD(GLOBALS, Z10, Z11, Z12, Z13)
	VPTERNLOGQ  $0xf6, Z0, Z10, Z4 // a | b ^ c
	VPTERNLOGQ  $0xf6, Z1, Z11, Z4
	VPTERNLOGQ  $0xf6, Z2, Z12, Z4
	VPTERNLOGQ  $0xf6, Z3, Z13, Z4
	VPTESTMQ    Z4, Z4, K7
	KORTESTB    K7, K7
	JEQ         next

store:
	VPUNPCKLQDQ Z1, Z0, Z4
	VPUNPCKHQDQ Z1, Z0, Z5
	VPUNPCKLQDQ Z3, Z2, Z6
	VPUNPCKHQDQ Z3, Z2, Z7
	AXES(Z4, Z6, R8, R10, R12, R14)
	AXES(Z5, Z7, R9, R11, R13, R15)
	ORIGINS(X8, Z8, R8, R10, R12, R14)
	ORIGINS(X9, Z9, R9, R11, R13, R15)
	MOVB        $1, changed+80(FP)
	MOVQ        stamps+40(FP), R9
	MOVQ        stamp+48(FP), R10
	JCC         some
	STAMP(0); STAMP(1); STAMP(2); STAMP(3); STAMP(4); STAMP(5); STAMP(6); STAMP(7)

next:
	CMPQ    JOBS, LAST
	JEQ     end
	ADDQ    $64, JOBS
	CMPQ    JOBS, LAST
	CMOVQHI LAST, JOBS
	JMP     loop

some:
	KMOVB K7, AX
	LEAQ  unused-8(SP), R11
	STAMP_IF(0); STAMP_IF(1); STAMP_IF(2); STAMP_IF(3); STAMP_IF(4); STAMP_IF(5); STAMP_IF(6); STAMP_IF(7)
	JMP   next

roots:
	TERM(6)
	SIGNED(Z4, Z0)
	SIGNED(Z5, Z1)
	TERM(5)
	SIGNED(Z6, Z2)
	SIGNED(Z7, Z3)
	TERM(4); TERM(3); TERM(2); TERM(1)
	VMOVDQA64   Z8, Z4
	VPUNPCKLQDQ Z9, Z4, Z8
	VPUNPCKHQDQ Z9, Z4, Z9
	JMP         compare

end:
	ADDQ $64, JOBS

stop:
	SUBQ jobs_base+0(FP), JOBS
	SHRQ $3, JOBS
	MOVQ JOBS, done+72(FP)
	VZEROUPPER
	RET
