// Macros for the AVX2 loops. A vector holds one 64-bit value of each of four
// jobs, whose rows are at R8 to R11 times 8 from a base register.

#define CONSTANT(name, value) \
	DATA name<>+0(SB)/8, $value; \
	DATA name<>+8(SB)/8, $value; \
	DATA name<>+16(SB)/8, $value; \
	DATA name<>+24(SB)/8, $value; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

CONSTANT(highWord, 0xffffffff00000000)

// In every loop DI is the group, CX the number of groups left and SI the jobs.
// The including file defines the layout of a group.
#define ENTRY(i) (ENTRIES+32*(i))(DI)
#define SIGN(i) (SIGNS+32*(i))(DI)

#define NEXT(label) \
	ADDQ $GROUP, DI; \
	ADDQ $32, SI; \
	DECQ CX; \
	JNZ  label; \
	VZEROUPPER

// NOTE collects the top bit of each lane in DX. After the loop, NOTED makes that
// one bit for each job, given the number of groups in CX.
#define NOTE(mask) \
	VMOVMSKPD mask, AX; \
	ORQ       AX, DX; \
	RORQ      $4, DX

#define NOTED(result) \
	SHLQ $2, CX; \
	ROLQ CX, DX; \
	MOVQ DX, result

// ROWS reads one field of the four jobs at p, and multiplies it by words.
#define ROWS(field, p, words) \
	IMUL3L $words, (field+0)(p), R8; \
	IMUL3L $words, (field+8)(p), R9; \
	IMUL3L $words, (field+16)(p), R10; \
	IMUL3L $words, (field+24)(p), R11

#define PREFETCH(offset, base) \
	PREFETCHT0 (offset)(base)(R8*8); \
	PREFETCHT0 (offset)(base)(R9*8); \
	PREFETCHT0 (offset)(base)(R10*8); \
	PREFETCHT0 (offset)(base)(R11*8)

// HALVES loads 16 bytes of jobs 0 and 2 into Y14, and of jobs 1 and 3 into Y15.
#define HALVES(offset, base) \
	VMOVDQU     (offset)(base)(R8*8), X14; \
	VMOVDQU     (offset)(base)(R9*8), X15; \
	VINSERTI128 $1, (offset)(base)(R10*8), Y14, Y14; \
	VINSERTI128 $1, (offset)(base)(R11*8), Y15, Y15

// PAIR loads two adjacent values of each job. It overwrites Y14 and Y15.
#define PAIR(offset, base, x, y) \
	HALVES(offset, base); \
	VPUNPCKLQDQ Y15, Y14, x; \
	VPUNPCKHQDQ Y15, Y14, y

// NEGATE negates x where the mask is set.
#define NEGATE(mask, x) \
	VPXOR  mask, x, x; \
	VPSUBQ mask, x, x

// ABS splits x into its absolute value and the mask of its sign.
#define ABS(zero, x, mask) \
	VPCMPGTQ x, zero, mask; \
	NEGATE(mask, x)

// SIGNED gives an entry its sign.
#define SIGNED(i) \
	VMOVDQU ENTRY(i), Y0; \
	VMOVDQU SIGN(i), Y1; \
	NEGATE(Y1, Y0); \
	VMOVDQU Y0, ENTRY(i)

// SIZE is the absolute value of Real.Mul, given those of the factors and their
// high words. Factor b also comes as top, with its low word cleared, which makes
// VPMULLD give the product of the high words already shifted.
#define SIZE(a, aHigh, b, bHigh, bTop, product, t) \
	VPMULUDQ a, b, product; \
	VPSRLQ   $32, product, product; \
	VPMULLD  a, bTop, t; \
	VPADDQ   t, product, product; \
	VPMULUDQ aHigh, b, t; \
	VPADDQ   t, product, product; \
	VPMULUDQ a, bHigh, t; \
	VPADDQ   t, product, product

// FACTOR loads an entry into Y8 to Y11, for MUL.
#define FACTOR(i) \
	VMOVDQU ENTRY(i), Y8; \
	VMOVDQU SIGN(i), Y11; \
	VPSRLQ  $32, Y8, Y9; \
	VPAND   highWord<>(SB), Y8, Y10

// MUL is Real.Mul of a and that factor, wrapping included. It overwrites Y15.
#define MUL(a, aHigh, aSign, product) \
	SIZE(a, aHigh, Y8, Y9, Y10, product, Y15); \
	VPXOR aSign, Y11, Y15; \
	NEGATE(Y15, product)

// EXCHANGE writes x and y to two adjacent values of each job. It clears the
// lanes of even (jobs 0 and 2) and odd (1 and 3) that change, and overwrites
// Y12 to Y15.
#define EXCHANGE(x, y, offset, base, even, odd) \
	VMOVDQU      x, Y13; \
	VPUNPCKLQDQ  y, Y13, Y12; \
	VPUNPCKHQDQ  y, Y13, Y13; \
	HALVES(offset, base); \
	VPCMPEQQ     Y12, Y14, Y14; \
	VPCMPEQQ     Y13, Y15, Y15; \
	VPAND        Y14, even, even; \
	VPAND        Y15, odd, odd; \
	VMOVDQU      X12, (offset)(base)(R8*8); \
	VMOVDQU      X13, (offset)(base)(R9*8); \
	VEXTRACTI128 $1, Y12, (offset)(base)(R10*8); \
	VEXTRACTI128 $1, Y13, (offset)(base)(R11*8)

// STAMP1 stamps a job's row with R13 unless its bit in AX is set. Instead of
// branching, it sends that write to the address in R14.
#define STAMP1(job) \
	MOVL    (job*8)(SI), R8; \
	LEAQ    (R12)(R8*8), R8; \
	TESTL   $(1<<job), AX; \
	CMOVQNE R14, R8; \
	MOVQ    R13, (R8)

// STAMP follows the last EXCHANGE of the jobs at SI. The stamps are at R12, and
// DX loses the bit of each job that changed.
#define STAMP(even, odd) \
	VPUNPCKLQDQ odd, even, Y14; \
	VPUNPCKHQDQ odd, even, Y15; \
	VPAND       Y14, Y15, Y15; \
	VMOVMSKPD   Y15, AX; \
	ANDL        AX, DX; \
	STAMP1(0); \
	STAMP1(1); \
	STAMP1(2); \
	STAMP1(3)
