//go:build !purego

#include "textflag.h"

// ROUND takes the stripe at offset AX of a page. Y14 and Y15 are the first two primes.
#define ROUND(page, lanes, t) \
	VPMULLQ (page)(AX*1), Y15, t; \
	VPADDQ  t, lanes, lanes; \
	VPROLQ  $31, lanes, lanes; \
	VPMULLQ Y14, lanes, lanes

#define BEGIN(i, page, lanes) \
	MOVQ    (8*i)(SI), page; \
	VMOVDQU (32*i)(DI), lanes

// func absorb(lanes *[Batch][4]uint64, starts *[Batch]*byte, length int)
TEXT ·absorb(SB), NOSPLIT, $0-24
	MOVQ         lanes+0(FP), DI
	MOVQ         starts+8(FP), SI
	MOVQ         length+16(FP), CX
	MOVQ         $0x9e3779b185ebca87, AX
	VPBROADCASTQ AX, Y14
	MOVQ         $0xc2b2ae3d27d4eb4f, AX
	VPBROADCASTQ AX, Y15
	BEGIN(0, BX, Y0)
	BEGIN(1, DX, Y1)
	BEGIN(2, R8, Y2)
	BEGIN(3, R9, Y3)
	BEGIN(4, R10, Y4)
	BEGIN(5, R11, Y5)
	BEGIN(6, R12, Y6)
	BEGIN(7, R13, Y7)
	XORL AX, AX

loop:
	// Each has a temporary of its own, since on some processors VPMULLQ waits for its destination.
	ROUND(BX, Y0, Y16)
	ROUND(DX, Y1, Y17)
	ROUND(R8, Y2, Y18)
	ROUND(R9, Y3, Y19)
	ROUND(R10, Y4, Y20)
	ROUND(R11, Y5, Y21)
	ROUND(R12, Y6, Y22)
	ROUND(R13, Y7, Y23)
	ADDQ $32, AX
	CMPQ AX, CX
	JB   loop

	VMOVDQU Y0, 0(DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	VMOVDQU Y4, 128(DI)
	VMOVDQU Y5, 160(DI)
	VMOVDQU Y6, 192(DI)
	VMOVDQU Y7, 224(DI)
	VZEROUPPER
	RET
