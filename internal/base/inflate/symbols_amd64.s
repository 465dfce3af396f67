//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define S       R11
#define IN      SI
#define IN_END  R8
#define OUT     DI
#define OUT_END R9
#define OUT_0   R10
#define BITS    BX
#define COUNT   CX  // only its lowest six bits count
#define ENTRY   AX  // of the next symbol
#define BEFORE  R12 // BITS before the last entry was consumed
#define LAST    R13 // that entry
#define LENGTH  R14
#define DIST    R15 // an entry, then a distance, then where the match starts

#define REFILL \
	SHLXQ COUNT, (IN), DX \
	ORQ   DX, BITS        \
	MOVL  COUNT, DX       \
	NOTL  DX              \
	ANDL  $56, DX         \
	SHRL  $3, DX          \
	ADDQ  DX, IN          \
	ORL   $56, COUNT

#define LOOK_UP(table, indexBits, e) \
	MOVL BITS, e                \
	ANDL $((1<<indexBits)-1), e \
	MOVL table(S)(e*4), e

#define CONSUME(e) \
	MOVQ  BITS, BEFORE  \
	SHRXQ e, BITS, BITS \
	SUBL  e, COUNT

// NUMBER is entry.number of BEFORE. It needs an entry without isEnd or isLink.
#define NUMBER(e, to) \
	BZHIQ e, BEFORE, BEFORE  \
	RORXL $8, e, DX          \
	SHRXQ DX, BEFORE, BEFORE \
	SHRL  $16, e             \
	LEAQ  (e)(BEFORE*1), to

// FOLLOW replaces a link by the entry that BEFORE leads to.
#define FOLLOW(table, e) \
	XORL $const_isLink, e \
	NUMBER(e, e)          \
	MOVL table(S)(e*4), e

// func vectorSymbols(s *stream) bool
//
// The time goes on waiting for entries and on branches that cannot be predicted. So each
// entry is looked up as soon as its bits are known, before the branch that says whether it is wanted.
TEXT ·vectorSymbols(SB), NOSPLIT, $0-9
	MOVQ s+0(FP), S
	MOVB $0, ret+8(FP)
	MOVQ stream_in(S), IN
	MOVQ stream_in+8(S), IN_END
	LEAQ 8(IN)(IN_END*1), IN_END
	ADDQ stream_read(S), IN
	MOVQ stream_out(S), OUT_0
	MOVQ stream_out+8(S), OUT_END
	ADDQ OUT_0, OUT_END
	MOVQ stream_written(S), OUT
	ADDQ OUT_0, OUT
	MOVQ stream_bits(S), BITS
	MOVQ stream_count(S), COUNT
	CMPQ IN, IN_END
	JA   done
	REFILL
	LOOK_UP(stream_literals, const_literalBits, ENTRY)

	PCALIGN $32

symbol:
	CMPQ IN, IN_END
	JA   done
	CMPQ OUT, OUT_END
	JA   done

	// All 64 bits are then the stream's: 48 for a match, and enough to look up what follows it.
	REFILL

entry:
	MOVL  ENTRY, LAST
	CONSUME(LAST)
	LOOK_UP(stream_literals, const_literalBits, ENTRY)
	LOOK_UP(stream_distances, const_distanceBits, DIST)
	TESTL $const_isLiteral, LAST
	JZ    match
	SHRL  $16, LAST
	MOVB  LAST, (OUT)
	INCQ  OUT
	JMP   symbol

match:
	TESTL $const_isSpecial, LAST
	JNZ   special
	NUMBER(LAST, LENGTH)
	TESTL $const_isSpecial, DIST
	JNZ   specialDistance

distance:
	CONSUME(DIST)
	LOOK_UP(stream_literals, const_literalBits, ENTRY)
	NUMBER(DIST, DX)
	MOVQ OUT, DIST
	SUBQ DX, DIST
	CMPQ DIST, OUT_0
	JL   done
	CMPQ DX, LENGTH
	JB   overlapping

	// What is moved past the length is overwritten later.
	VMOVDQU (DIST), Y0
	VMOVDQU Y0, (OUT)
	CMPQ    LENGTH, $32
	JA      long
	ADDQ    LENGTH, OUT
	JMP     symbol

long:
	ADDQ OUT, LENGTH

wide:
	VMOVDQU 32(DIST), Y0
	VMOVDQU 64(DIST), Y1
	VMOVDQU Y0, 32(OUT)
	VMOVDQU Y1, 64(OUT)
	ADDQ    $64, DIST
	ADDQ    $64, OUT
	LEAQ    32(OUT), DX
	CMPQ    DX, LENGTH
	JB      wide
	MOVQ    LENGTH, OUT
	JMP     symbol

overlapping:
	// Each move makes the stretch that repeats longer by up to itself.
	ADDQ OUT, LENGTH

repeat:
	VMOVDQU (DIST), Y0
	VMOVDQU Y0, (OUT)
	CMPQ    DX, $32
	JAE     stride
	ADDQ    DX, OUT
	ADDQ    DX, DX
	JMP     repeated

stride:
	ADDQ $32, DIST
	ADDQ $32, OUT

repeated:
	CMPQ OUT, LENGTH
	JB   repeat
	MOVQ LENGTH, OUT
	JMP  symbol

specialDistance:
	TESTL $const_isLink, DIST
	JZ    done
	MOVQ  BITS, BEFORE
	FOLLOW(stream_distances, DIST)
	TESTL $const_isSpecial, DIST
	JZ    distance
	JMP   done

special:
	TESTL $const_isLink, LAST
	JZ    end

	// The further entry's width covers its whole code, so the link's bits are put back.
	MOVQ BEFORE, BITS
	ADDL LAST, COUNT
	FOLLOW(stream_literals, LAST)
	MOVL LAST, ENTRY
	JMP  entry

end:
	TESTL $const_isEnd, LAST
	SETNE ret+8(FP)
	SUBQ  stream_in(S), IN
	MOVQ  IN, stream_read(S)
	SUBQ  OUT_0, OUT
	MOVQ  OUT, stream_written(S)
	MOVQ  BITS, stream_bits(S)
	ANDL  $63, COUNT
	MOVQ  COUNT, stream_count(S)

done:
	VZEROUPPER
	RET
