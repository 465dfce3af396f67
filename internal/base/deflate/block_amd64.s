//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define B     R11
#define TOKEN SI
#define END   R8
#define OUT   DI
#define HELD  R9
#define COUNT R10

// SPELL is block.spell of the token at an offset.
#define SPELL(offset, bits, total) \
	MOVL    offset(TOKEN), bits                            \
	MOVL    bits, DX                                       \
	ANDL    $(const_tokenKinds-1), DX                      \
	SHRL    $const_tokenKindBits, bits                     \
	MOVBLZX block_spellings+spelling_width(B)(DX*8), total \
	SHLXL   total, bits, bits                              \
	ORL     block_spellings+spelling_bits(B)(DX*8), bits   \
	MOVBLZX block_spellings+spelling_total(B)(DX*8), total

// func bmiWritePairs(b *block, tokens []token)
TEXT ·bmiWritePairs(SB), NOSPLIT, $0-32
	MOVQ    b+0(FP), B
	MOVQ    tokens_base+8(FP), TOKEN
	MOVQ    tokens_len+16(FP), END
	LEAQ    (TOKEN)(END*4), END
	MOVQ    block_bits+bitWriter_buffer(B), OUT
	ADDQ    block_bits+bitWriter_written(B), OUT
	MOVQ    block_bits+bitWriter_held(B), HELD
	MOVBLZX block_bits+bitWriter_count(B), COUNT
	JMP     more

pair:
	SPELL(0, AX, CX)
	SPELL(4, BX, R12)
	SHLXQ CX, BX, BX
	ORQ   BX, AX
	ADDL  R12, CX
	SHLXQ COUNT, AX, AX
	ORQ   AX, HELD
	ADDL  CX, COUNT
	MOVQ  HELD, (OUT)
	MOVL  COUNT, DX
	ANDL  $56, DX
	SHRXQ DX, HELD, HELD
	SHRL  $3, DX
	ADDQ  DX, OUT
	ANDL  $7, COUNT
	ADDQ  $8, TOKEN

more:
	CMPQ TOKEN, END
	JB   pair
	SUBQ block_bits+bitWriter_buffer(B), OUT
	MOVQ OUT, block_bits+bitWriter_written(B)
	MOVQ HELD, block_bits+bitWriter_held(B)
	MOVB COUNT, block_bits+bitWriter_count(B)
	RET
