//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define S       R11
#define IN      SI
#define IN_END  R8
#define OUT     DI
#define LITERAL R9  // whether the step is a literal's; zero if not
#define OUT_0   R10
#define BITS    BX
#define COUNT   CX  // only its lowest six bits count
#define ENTRY   AX  // of the next step's first symbol
#define BEFORE  R12 // BITS before the last entry was consumed
#define FIRST   R13 // the entry of this step's first symbol
#define LENGTH  R14
#define SECOND  R15 // the entry of its second
#define FROM    R15 // and then where the match starts

#define REFILL \
	SHLXQ COUNT, (IN), DX \
	ORQ   DX, BITS        \
	MOVL  COUNT, DX       \
	NOTL  DX              \
	ANDL  $56, DX         \
	SHRL  $3, DX          \
	ADDQ  DX, IN          \
	ORL   $56, COUNT

#define LOOK_UP(e) \
	MOVL BITS, e                        \
	ANDL $((1<<const_literalBits)-1), e \
	MOVL stream_literals(S)(e*4), e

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

// func vectorSteps(s *stream) bool
//
// No processor can foresee whether a literal or a match comes next, so no branch asks. Each step
// takes two entries: a length and a distance, or a literal and its follower. It then stores both
// two bytes and a match, and moves on by as much as was real.
TEXT ·vectorSteps(SB), NOSPLIT, $8-9
	MOVQ s+0(FP), S
	MOVB $0, ret+8(FP)
	MOVQ stream_in(S), IN
	MOVQ stream_in+8(S), IN_END
	LEAQ 8(IN)(IN_END*1), IN_END
	ADDQ stream_read(S), IN
	MOVQ stream_out(S), OUT_0
	MOVQ stream_out+8(S), DX
	ADDQ OUT_0, DX
	MOVQ DX, outEnd-8(SP)
	MOVQ stream_written(S), OUT
	ADDQ OUT_0, OUT
	MOVQ stream_bits(S), BITS
	MOVQ stream_count(S), COUNT
	CMPQ IN, IN_END
	JA   done
	REFILL
	LOOK_UP(ENTRY)
	JMP  next

	PCALIGN $32

step:
	// All 64 bits are then the stream's: 48 for a match, and enough to look up what follows it.
	REFILL

first:
	MOVL    ENTRY, FIRST
	CONSUME(FIRST)
	MOVL    FIRST, LITERAL
	ANDL    $const_isLiteral, LITERAL
	LEAQ    stream_distances(S)(LITERAL*1), DX
	MOVBLZX BITS, SECOND
	MOVL    (DX)(SECOND*4), SECOND
	TESTL   $const_isSpecial, FIRST
	JNZ     special
	NUMBER(FIRST, LENGTH)
	TESTL   $const_isSpecial, SECOND
	JNZ     specialDistance

second:
	CONSUME(SECOND)
	LOOK_UP(ENTRY)
	NUMBER(SECOND, DX)
	MOVQ OUT, FROM
	SUBQ DX, FROM

	// For a literal, LENGTH is its byte and DX its follower's value. Its match is a dummy that lands behind them.
	MOVL    DX, FIRST
	MOVB    LENGTH, FIRST
	MOVW    FIRST, (OUT)
	MOVBLZX DX, BEFORE
	TESTL   LITERAL, LITERAL
	CMOVQNE OUT_0, FROM
	CMOVLNE BEFORE, LENGTH
	CMOVLNE BEFORE, LITERAL

	CMPQ FROM, OUT_0
	JL   done
	CMPQ DX, LENGTH
	JB   overlapping

	// What is moved past the length is overwritten later.
	VMOVDQU (FROM), Y0
	VMOVDQU 32(FROM), Y1
	VMOVDQU Y0, (OUT)(LITERAL*1)
	VMOVDQU Y1, 32(OUT)
	CMPQ    LENGTH, $64
	JA      long
	ADDQ    LENGTH, OUT

next:
	CMPQ IN, IN_END
	JA   done
	CMPQ OUT, outEnd-8(SP)
	JBE  step
	JMP  done

long:
	ADDQ OUT, LENGTH
	ADDQ $64, OUT

wide:
	ADDQ    $64, FROM
	VMOVDQU (FROM), Y0
	VMOVDQU 32(FROM), Y1
	VMOVDQU Y0, (OUT)
	VMOVDQU Y1, 32(OUT)
	ADDQ    $64, OUT
	CMPQ    OUT, LENGTH
	JB      wide
	MOVQ    LENGTH, OUT
	JMP     next

overlapping:
	// Each move makes the stretch that repeats longer by up to itself.
	ADDQ OUT, LENGTH

repeat:
	VMOVDQU (FROM), Y0
	VMOVDQU Y0, (OUT)
	CMPQ    DX, $32
	JAE     stride
	ADDQ    DX, OUT
	ADDQ    DX, DX
	JMP     repeated

stride:
	ADDQ $32, FROM
	ADDQ $32, OUT

repeated:
	CMPQ OUT, LENGTH
	JB   repeat
	MOVQ LENGTH, OUT
	JMP  next

specialDistance:
	TESTL $const_isLink, SECOND
	JZ    done
	MOVQ  BITS, BEFORE
	FOLLOW(stream_distances, SECOND)
	TESTL $const_isSpecial, SECOND
	JZ    second
	JMP   done

special:
	TESTL $const_isLink, FIRST
	JZ    end

	// The further entry's width covers its whole code, so the link's bits are put back.
	MOVQ BEFORE, BITS
	ADDL FIRST, COUNT
	FOLLOW(stream_literals, ENTRY)
	JMP  first

end:
	TESTL $const_isEnd, FIRST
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
