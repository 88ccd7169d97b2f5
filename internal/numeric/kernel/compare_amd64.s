//go:build !purego

#include "textflag.h"

// EQUAL sets four bits of AX, from bit i up, where the words are equal.
#define EQUAL(i) \
	VMOVDQU   (8*(i))(SI), Y0; \
	VPCMPEQQ  (8*(i))(DI), Y0, Y0; \
	VMOVMSKPD Y0, BX; \
	SHLQ      $(i), BX; \
	ORQ       BX, AX

#define EQUAL16(i) EQUAL(i); EQUAL(i+4); EQUAL(i+8); EQUAL(i+12)

// func vectorDifferences(a, b *words) uint64
TEXT ·vectorDifferences(SB), NOSPLIT, $0-24
	MOVQ a+0(FP), SI
	MOVQ b+8(FP), DI
	XORL AX, AX
	EQUAL16(0)
	EQUAL16(16)
	EQUAL16(32)
	EQUAL16(48)
	VZEROUPPER
	NOTQ AX
	MOVQ AX, ret+16(FP)
	RET
