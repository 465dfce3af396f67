//go:build !purego

#include "textflag.h"

// The bit of a row that stands for each high nibble. Bytes past ASCII have none.
DATA  columns<>+0(SB)/8, $0x8040201008040201
DATA  columns<>+8(SB)/8, $0
GLOBL columns<>(SB), RODATA|NOPTR, $16

DATA  nibble<>+0(SB)/4, $0x0f0f0f0f
GLOBL nibble<>(SB), RODATA|NOPTR, $4

// WANTED sets a bit of DX for each of the 32 bytes at SI whose membership is as wanted.
#define WANTED \
	VMOVDQU   (SI), Y0   \
	VPSRLW    $4, Y0, Y1 \
	VPAND     Y4, Y1, Y1 \
	VPSHUFB   Y0, Y2, Y0 \
	VPSHUFB   Y1, Y3, Y1 \
	VPAND     Y0, Y1, Y0 \
	VPCMPEQB  Y0, Y5, Y0 \
	VPMOVMSKB Y0, DX     \
	XORL      R8, DX

// func vectorSearch(s *Set, text string, wantsMember bool) int
//
// It reads beyond both ends of text, but never into a page of memory that holds none of it.
TEXT ·vectorSearch(SB), NOSPLIT, $0-40
	MOVQ  text_base+8(FP), DI
	MOVQ  text_len+16(FP), BX
	MOVQ  BX, ret+32(FP)
	TESTQ BX, BX
	JZ    empty

	MOVQ           s+0(FP), AX
	VBROADCASTI128 (AX), Y2
	VBROADCASTI128 columns<>(SB), Y3
	VPBROADCASTD   nibble<>(SB), Y4
	VPXOR          Y5, Y5, Y5
	MOVBLZX        wantsMember+24(FP), R8
	NEGL           R8

	// Aligned loads cannot straddle pages. The first one's bytes from before text are shifted out.
	MOVQ  DI, SI
	ANDQ  $-32, SI
	WANTED
	SHRXL DI, DX, DX
	XORL  AX, AX
	TESTL DX, DX
	JNZ   found

next:
	ADDQ $32, SI
	MOVQ SI, AX
	SUBQ DI, AX
	CMPQ AX, BX
	JAE  done
	WANTED
	JZ   next

found:
	TZCNTL  DX, DX
	ADDQ    DX, AX
	CMPQ    AX, BX
	CMOVQHI BX, AX
	MOVQ    AX, ret+32(FP)

done:
	VZEROUPPER

empty:
	RET
