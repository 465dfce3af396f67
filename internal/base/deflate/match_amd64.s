//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define M        R11
#define TEXT_0   SI
#define TOKEN    DI  // where the next goes
#define I        BX
#define DONE     R8
#define TO       R9
#define LAST_I   R10 // at which a match can start
#define FACTOR   R12
#define SOURCE   R13
#define DISTANCE R14 // less one
#define END      R15

#define HASH(word) \
	IMULQ FACTOR, word \
	SHRQ  $(64-const_hashBits), word

// LITERALS makes tokens of 16 bytes from DONE on.
#define LITERALS \
	VPMOVZXBD (TEXT_0)(DONE*1), Y0  \
	VPMOVZXBD 8(TEXT_0)(DONE*1), Y1 \
	VMOVDQU   Y0, (TOKEN)           \
	VMOVDQU   Y1, 32(TOKEN)         \
	ADDQ      $16, DONE             \
	ADDQ      $64, TOKEN

// GIVE_BACK drops the tokens that LITERALS made past end.
#define GIVE_BACK(end) \
	MOVQ end, AX  \
	SUBQ DONE, AX \
	LEAQ (TOKEN)(AX*4), TOKEN

// func vectorMatch(m *matcher, from, to int) int
TEXT ·vectorMatch(SB), NOSPLIT, $0-32
	MOVQ m+0(FP), M
	MOVQ matcher_text(M), TEXT_0
	MOVQ matcher_tokens(M), TOKEN
	MOVQ from+8(FP), DONE
	MOVQ to+16(FP), TO
	LEAQ -const_shortestMatch(TO), LAST_I
	LEAQ 1(DONE), I
	MOVQ $const_hashFactor, FACTOR
	JMP  search

	PCALIGN $32

step:
	MOVQ I, AX
	SUBQ DONE, AX
	SHRQ $const_hurryBits, AX
	LEAQ 1(I)(AX*1), I

search:
	CMPQ    I, LAST_I
	JG      rest
	MOVQ    (TEXT_0)(I*1), DX
	MOVQ    DX, AX
	HASH(AX)
	MOVWLZX matcher_last(M)(AX*2), CX
	MOVW    I, matcher_last(M)(AX*2)
	LEAQ    -1(I), SOURCE
	MOVL    SOURCE, DISTANCE
	SUBL    CX, DISTANCE
	ANDL    $(const_window-1), DISTANCE
	SUBQ    DISTANCE, SOURCE
	CMPL    DX, (TEXT_0)(SOURCE*1)
	JNE     step
	CMPQ    SOURCE, $const_frontPadding
	JL      step

	// Most matches end within the first vector.
	MOVQ I, END
	MOVQ SOURCE, CX
	LEAQ const_longestMatch(I), DX

forward:
	VMOVDQU   (TEXT_0)(END*1), Y0
	VPCMPEQB  (TEXT_0)(CX*1), Y0, Y0
	VPMOVMSKB Y0, AX
	NOTL      AX
	TZCNTL    AX, AX                 // 32, with the carry set, if all are the same
	LEAQ      (END)(AX*1), END
	JCC       backward
	ADDQ      $32, CX
	CMPQ      END, DX
	JL        forward

backward:
	MOVQ    -8(TEXT_0)(I*1), AX
	XORQ    -8(TEXT_0)(SOURCE*1), AX
	LZCNTQ  AX, AX
	SHRQ    $3, AX
	SUBQ    $const_frontPadding, SOURCE
	CMPQ    AX, SOURCE
	CMOVQGT SOURCE, AX
	SUBQ    AX, I
	CMPQ    I, DONE
	CMOVQLT DONE, I

	// A branch, since the next search waits for END, and a match is seldom cut.
	LEAQ    const_longestMatch(I), DX
	CMPQ    DX, TO
	CMOVQGT TO, DX
	CMPQ    END, DX
	JLE     literals
	MOVQ    DX, END

literals:
	LITERALS
	CMPQ DONE, I
	JL   literals
	GIVE_BACK(I)

	LEAQ (const_firstLength-3)(END), AX
	SUBQ I, AX
	MOVL AX, (TOKEN)

	// This is distanceToken.
	MOVL   DISTANCE, AX
	ORL    $2, AX
	LZCNTL AX, AX
	MOVL   $30, CX
	SUBL   AX, CX
	SHRXL  CX, DISTANCE, AX
	BZHIL  CX, DISTANCE, DX
	SHLL   $const_tokenKindBits, DX
	LEAL   const_firstDistance(AX)(CX*2), AX
	ORL    DX, AX
	MOVL   AX, 4(TOKEN)
	ADDQ   $8, TOKEN

	LEAQ -2(END), CX
	MOVQ (TEXT_0)(CX*1), AX
	HASH(AX)
	MOVW CX, matcher_last(M)(AX*2)
	MOVQ END, I
	MOVQ END, DONE
	JMP  search

rest:
	LITERALS
	CMPQ DONE, TO
	JL   rest
	GIVE_BACK(TO)
	SUBQ matcher_tokens(M), TOKEN
	SHRQ $2, TOKEN
	MOVQ TOKEN, ret+24(FP)
	VZEROUPPER
	RET
