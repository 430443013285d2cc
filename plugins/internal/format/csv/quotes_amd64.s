#include "textflag.h"

// QUOTES loads the eight bytes at AX into X1, and the pattern of their quotes into DX.
#define QUOTES \
	MOVQ (SI)(AX*1), X1; \
	MOVO X1, X2; \
	PCMPEQB X0, X2; \
	PMOVMSKB X2, DX; \
	MOVBLZX DX, DX

#define START \
	MOVQ $0x2222222222222222, AX; \
	MOVQ AX, X0; \
	XORL AX, AX; \
	XORL BX, BX; \
	ANDQ $-8, CX

// func halveQuotesSSSE3(content []byte) (from, to int)
TEXT ·halveQuotesSSSE3(SB), NOSPLIT, $0-40
	MOVQ content_base+0(FP), SI
	MOVQ content_len+8(FP), CX
	LEAQ ·halvings(SB), R8
	XORL R9, R9
	START
	JZ done

next:
	QUOTES
	LEAL (DX)(R9*1), R10
	SHLL $4, R10
	MOVQ (R8)(R10*1), X2
	PSHUFB X2, X1
	MOVQ X1, (SI)(BX*1)
	MOVL 8(R8)(R10*1), R10
	ADDQ R10, BX

	// Whether the next start within a pair is worked out here, since waiting for the table would set the pace.
	POPCNTL DX, DX
	ANDL $1, DX
	SHLL $8, DX
	XORL DX, R9
	ADDQ $8, AX
	CMPQ AX, CX
	JB next

	SHRL $8, R9
	ADDQ R9, AX

done:
	MOVQ AX, from+24(FP)
	MOVQ BX, to+32(FP)
	RET

// func doubleQuotesSSSE3(out, text []byte) (from, to int)
TEXT ·doubleQuotesSSSE3(SB), NOSPLIT, $0-64
	MOVQ out_base+0(FP), DI
	MOVQ text_base+24(FP), SI
	MOVQ text_len+32(FP), CX
	LEAQ ·doublings(SB), R8
	START
	JZ done

next:
	QUOTES
	POPCNTL DX, R9
	SHLL $4, DX
	MOVOU (R8)(DX*1), X2
	PSHUFB X2, X1
	MOVOU X1, (DI)(BX*1)
	LEAQ 8(BX)(R9*1), BX
	ADDQ $8, AX
	CMPQ AX, CX
	JB next

done:
	MOVQ AX, from+48(FP)
	MOVQ BX, to+56(FP)
	RET
