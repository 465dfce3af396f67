//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Each byte that ends a name, at the place of its low nibble.
DATA  nameEnds<>+0(SB)/8, $0x0000000000000020
DATA  nameEnds<>+8(SB)/8, $0x2f3e0d0c000a0900
GLOBL nameEnds<>(SB), RODATA|NOPTR, $16

// And each that ends the skimming of a tag: ' ( >. No byte may equal the entry of an empty place.
DATA  tagStops<>+0(SB)/8, $0x2700000000000001
DATA  tagStops<>+8(SB)/8, $0x003e000000000028
GLOBL tagStops<>(SB), RODATA|NOPTR, $16

DATA  signs<>+0(SB)/8, $"<&\"= \x00\x00\x00"
GLOBL signs<>(SB), RODATA|NOPTR, $8

#define K       R11
#define IN      SI
#define TO      R8
#define OUT     DI
#define AT      BX  // within the tag that starts at IN
#define ELEMENT R9
#define QUOTED  R10 // 1 if the last quote so far may have opened a value
#define FACTOR  R12
#define MARK    R14 // where the next goes
#define MARKED  R15

#define LESS_THAN    Y5
#define AMPERSAND    Y6
#define QUOTE        Y7
#define EQUALS       Y8
#define SPACE        Y9
#define ZERO         Y10
#define NAME_ENDS    Y11
#define TAG_STOPS    Y12
#define LAST         Y13
#define LAST_BUT_ONE Y14

// func vectorSkim(k *Skimmer, in []byte, from, to int, out []byte, marks []mark) (stop, written, marked int)
TEXT ·vectorSkim(SB), NOSPLIT, $0-120
	MOVQ k+0(FP), K
	MOVQ in_base+8(FP), IN
	MOVQ to+40(FP), TO
	ADDQ IN, TO
	ADDQ from+32(FP), IN
	MOVQ out_base+48(FP), OUT
	MOVQ marks_base+72(FP), MARK
	XORL MARKED, MARKED
	MOVQ $const_slotFactor, FACTOR

	VPBROADCASTB   signs<>+0(SB), LESS_THAN
	VPBROADCASTB   signs<>+1(SB), AMPERSAND
	VPBROADCASTB   signs<>+2(SB), QUOTE
	VPBROADCASTB   signs<>+3(SB), EQUALS
	VPBROADCASTB   signs<>+4(SB), SPACE
	VPXOR          ZERO, ZERO, ZERO
	VBROADCASTI128 nameEnds<>(SB), NAME_ENDS
	VBROADCASTI128 tagStops<>(SB), TAG_STOPS
	VBROADCASTI128 Skimmer_last(K), LAST
	VBROADCASTI128 Skimmer_lastButOne(K), LAST_BUT_ONE

text:
	CMPQ      IN, TO
	JGE       done
	VMOVDQU   (IN), Y0
	VMOVDQU   Y0, (OUT)
	VPCMPEQB  Y0, LESS_THAN, Y1
	VPCMPEQB  Y0, AMPERSAND, Y2
	VPOR      Y1, Y2, Y1
	VPMOVMSKB Y1, AX
	TZCNTL    AX, AX            // 32, with the carry set, if there is neither
	LEAQ      (IN)(AX*1), IN
	LEAQ      (OUT)(AX*1), OUT
	JCS       text
	CMPQ      IN, TO
	JGE       done
	CMPB      (IN), $'&'
	JEQ       done

	// Look up the name, which starts after "<" or "</".
	XORL      AX, AX
	CMPB      1(IN), $'/'
	SETEQ     AX
	VMOVDQU   1(IN)(AX*1), X0
	VPSHUFB   X0, X11, X1
	VPCMPEQB  X0, X1, X1
	VPMOVMSKB X1, CX
	TZCNTL    CX, CX
	CMPL      CX, $const_longestName
	JA        done
	IMUL3L    $-8, CX, DX
	SHLXQ     DX, 1(IN)(AX*1), AX
	ORQ       CX, AX
	MOVQ      AX, ELEMENT
	IMULQ     FACTOR, ELEMENT
	SHRQ      $(64-const_slotBits), ELEMENT
	IMUL3Q    $element__size, ELEMENT, ELEMENT
	CMPQ      AX, Skimmer_elements+element_key(K)(ELEMENT*1)
	JNE       done

	// This is Skimmer.tagEnd. It starts past the name's first letter, so the bytes behind it are the tag's.
	LEAQ 2(IN), AT
	XORL QUOTED, QUOTED

tag:
	VMOVDQU  (AT), Y0
	VMOVDQU  -1(AT), Y1
	VMOVDQU  -2(AT), Y2
	VPMINUB  Y1, SPACE, Y3
	VPCMPEQB Y1, Y3, Y3    // follows a space

	VPSHUFB   Y2, LAST_BUT_ONE, Y2
	VPSHUFB   Y1, LAST, Y4
	VPAND     Y2, Y4, Y2
	VPCMPEQB  Y2, ZERO, Y2
	VPANDN    Y2, Y3, Y2       // follows neither a space nor a notable name
	VPCMPEQB  Y0, EQUALS, Y4
	VPANDN    Y4, Y2, Y2
	VPMOVMSKB Y2, R13          // the equals signs that rule the tag out
	VPSHUFB   Y0, TAG_STOPS, Y4
	VPCMPEQB  Y0, Y4, Y4
	VPMOVMSKB Y4, AX
	TZCNTL    AX, AX
	BZHIL     AX, R13, R13
	JNZ       done

	// Of two masks with no bit in common, the greater has the last bit.
	VPCMPEQB  Y1, EQUALS, Y1
	VPOR      Y1, Y3, Y1
	VPCMPEQB  Y0, QUOTE, Y0
	VPMOVMSKB Y0, CX
	VPMOVMSKB Y1, DX
	BZHIL     AX, CX, CX
	ANDL      CX, DX            // the quotes that may open
	XORL      DX, CX            // and the others
	LEAQ      (QUOTED)(DX*2), DX
	ADDQ      CX, CX
	CMPQ      DX, CX
	SETHI     QUOTED

	ADDQ AX, AT
	CMPQ AT, TO
	JGE  done
	CMPL AX, $32
	JEQ  tag
	CMPB (AT), $'>'
	JNE  done
	TESTL QUOTED, QUOTED
	JNZ  done

	// Every tag is marked, and only a container's mark is kept.
	MOVQ   IN, AX
	SUBQ   in_base+8(FP), AX
	MOVL   AX, mark_tag(MARK)
	MOVQ   OUT, AX
	SUBQ   out_base+48(FP), AX
	MOVL   AX, mark_text(MARK)
	MOVL   Skimmer_elements+element_kind(K)(ELEMENT*1), AX
	MOVL   AX, mark_kind(MARK)
	TESTL  AX, AX
	SETNE  AX
	ADDQ   AX, MARKED
	IMUL3Q $mark__size, AX, AX
	ADDQ   AX, MARK

	MOVB $'\n', (OUT)
	MOVL Skimmer_elements+element_breaks(K)(ELEMENT*1), AX
	ADDQ AX, OUT
	LEAQ 1(AT), IN
	JMP  text

done:
	SUBQ in_base+8(FP), IN
	MOVQ IN, stop+96(FP)
	SUBQ out_base+48(FP), OUT
	MOVQ OUT, written+104(FP)
	MOVQ MARKED, marked+112(FP)
	VZEROUPPER
	RET
