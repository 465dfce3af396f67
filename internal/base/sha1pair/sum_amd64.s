//go:build !purego

#include "textflag.h"

// The first text has X0 to X6, and the second X7 to X13: its words A to D, two vectors
// that hold E in turn, and the last sixteen words of its message schedule.
#define REVERSE X14

// LOAD reads four words of each message.
#define LOAD(offset, w, v) \
	VMOVDQU offset(SI), w  \
	VMOVDQU offset(DI), v  \
	VPSHUFB REVERSE, w, w  \
	VPSHUFB REVERSE, v, v

// EXTEND replaces the oldest four words of a schedule with the next.
#define EXTEND(oldest, older, newer, newest) \
	SHA1MSG1 older, oldest         \
	VPXOR    newer, oldest, oldest \
	SHA1MSG2 newest, oldest

// ROUNDS does four rounds with the function f, and keeps A for the E of the next four.
#define ROUNDS(f, abcd, e, next, words) \
	SHA1NEXTE words, e   \
	VMOVDQA   abcd, next \
	SHA1RNDS4 $f, e, abcd

#define ROUNDS_0(f) ROUNDS(f, X0, X1, X2, X3); ROUNDS(f, X7, X8, X9, X10)
#define ROUNDS_1(f) ROUNDS(f, X0, X2, X1, X4); ROUNDS(f, X7, X9, X8, X11)
#define ROUNDS_2(f) ROUNDS(f, X0, X1, X2, X5); ROUNDS(f, X7, X8, X9, X12)
#define ROUNDS_3(f) ROUNDS(f, X0, X2, X1, X6); ROUNDS(f, X7, X9, X8, X13)

// SIXTEEN does that many rounds of each text, past the words of the message itself.
#define SIXTEEN(f0, f1, f2, f3) \
	EXTEND(X3, X4, X5, X6); EXTEND(X10, X11, X12, X13); ROUNDS_0(f0) \
	EXTEND(X4, X5, X6, X3); EXTEND(X11, X12, X13, X10); ROUNDS_1(f1) \
	EXTEND(X5, X6, X3, X4); EXTEND(X12, X13, X10, X11); ROUNDS_2(f2) \
	EXTEND(X6, X3, X4, X5); EXTEND(X13, X10, X11, X12); ROUNDS_3(f3)

// BEGIN does a block's first four rounds, whose E is the state's own.
#define BEGIN(abcd, e, next, words) \
	VPADDD    words, e, e \
	VMOVDQA   abcd, next  \
	SHA1RNDS4 $0, e, abcd

// END adds a block's result to the state.
#define END(state, abcd, e) \
	VMOVDQU   16(state), X3       \
	SHA1NEXTE X3, e               \
	VPADDD    (state), abcd, abcd \
	VMOVDQU   abcd, (state)       \
	VMOVDQU   e, 16(state)

DATA reverse<>+0(SB)/8, $0x08090a0b0c0d0e0f
DATA reverse<>+8(SB)/8, $0x0001020304050607
GLOBL reverse<>(SB), RODATA|NOPTR, $16

// func blocks(first, second *state, a, b *byte, size int)
TEXT ·blocks(SB), NOSPLIT, $0-40
	MOVQ    first+0(FP), AX
	MOVQ    second+8(FP), BX
	MOVQ    a+16(FP), SI
	MOVQ    b+24(FP), DI
	MOVQ    size+32(FP), CX
	VMOVDQU reverse<>(SB), REVERSE
	VMOVDQU (AX), X0
	VMOVDQU 16(AX), X1
	VMOVDQU (BX), X7
	VMOVDQU 16(BX), X8

block:
	LOAD(0, X3, X10)
	LOAD(16, X4, X11)
	LOAD(32, X5, X12)
	LOAD(48, X6, X13)
	BEGIN(X0, X1, X2, X3)
	BEGIN(X7, X8, X9, X10)
	ROUNDS_1(0)
	ROUNDS_2(0)
	ROUNDS_3(0)
	SIXTEEN(0, 1, 1, 1)
	SIXTEEN(1, 1, 2, 2)
	SIXTEEN(2, 2, 2, 3)
	SIXTEEN(3, 3, 3, 3)
	END(AX, X0, X1)
	END(BX, X7, X8)
	ADDQ $64, SI
	ADDQ $64, DI
	SUBQ $64, CX
	JG   block
	RET
