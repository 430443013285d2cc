//go:build !purego

#include "textflag.h"

#define SPREAD(value, x, y) \
	MOVL value, AX; \
	VMOVD AX, x; \
	VPBROADCASTB x, y

// HALF marks the 32 bytes at from(SI), and stores one half of each of the four masks at to(DI).
#define HALF(from, to) \
	VMOVDQU from(SI), Y4; \
	VPCMPEQB Y4, Y0, Y5; \
	VPCMPEQB Y4, Y1, Y6; \
	VPCMPEQB Y4, Y2, Y7; \
	VPCMPEQB Y4, Y3, Y8; \
	VPOR Y7, Y8, Y7; \
	VPOR Y6, Y7, Y6; \
	VPMOVMSKB Y5, AX; \
	VPMOVMSKB Y6, BX; \
	VPMOVMSKB Y7, DX; \
	VPMOVMSKB Y4, R8; \
	MOVL AX, (to+0)(DI); \
	MOVL BX, (to+8)(DI); \
	MOVL DX, (to+16)(DI); \
	MOVL R8, (to+24)(DI)

// func markAVX2(blocks []marks, text []byte, delimiter byte)
TEXT ·markAVX2(SB), NOSPLIT, $0-49
	MOVQ blocks_base+0(FP), DI
	MOVQ blocks_len+8(FP), CX
	MOVQ text_base+24(FP), SI
	MOVBLZX delimiter+48(FP), BX
	SPREAD($0x22, X0, Y0)
	SPREAD(BX, X1, Y1)
	SPREAD($0x0a, X2, Y2)
	SPREAD($0x0d, X3, Y3)
	TESTQ CX, CX
	JZ done

block:
	HALF(0, 0)
	HALF(32, 4)
	ADDQ $64, SI
	ADDQ $32, DI
	DECQ CX
	JNZ block

done:
	VZEROUPPER
	RET

// POSITION stores where the lowest separator in AX is, and clears it.
#define POSITION(to) \
	TZCNTQ AX, DX; \
	BLSRQ AX, AX; \
	ADDL R10, DX; \
	MOVL DX, to(R12)

// COUNT stores how many separators there are up to the lowest line end in BX, and clears it.
#define COUNT(to) \
	BLSMSKQ BX, DX; \
	BLSRQ BX, BX; \
	ANDQ AX, DX; \
	POPCNTQ DX, DX; \
	ADDL R8, DX; \
	MOVL DX, to(R12)

// Both lists are written in groups, needed or not, which spares the processor branches that it cannot predict.
//
// func listBMI(blocks []marks, positions, counts []int32) (separators, lineEnds int)
TEXT ·listBMI(SB), NOSPLIT, $0-88
	MOVQ blocks_base+0(FP), SI
	MOVQ blocks_len+8(FP), CX
	MOVQ positions_base+24(FP), DI
	MOVQ counts_base+48(FP), R11
	XORQ R8, R8   // separators so far
	XORQ R9, R9   // line ends so far
	XORQ R10, R10 // the position of the block
	TESTQ CX, CX
	JZ done

block:
	MOVQ 8(SI), AX
	MOVQ 16(SI), BX
	LEAQ (R11)(R9*4), R12
	POPCNTQ BX, DX
	ADDQ DX, R9

counts:
	COUNT(0)
	COUNT(4)
	ADDQ $8, R12
	TESTQ BX, BX
	JNZ counts
	LEAQ (DI)(R8*4), R12
	POPCNTQ AX, DX
	ADDQ DX, R8

positions:
	POSITION(0)
	POSITION(4)
	POSITION(8)
	POSITION(12)
	POSITION(16)
	POSITION(20)
	POSITION(24)
	POSITION(28)
	POSITION(32)
	POSITION(36)
	POSITION(40)
	POSITION(44)
	ADDQ $48, R12
	TESTQ AX, AX
	JNZ positions
	ADDQ $32, SI
	ADDL $64, R10
	DECQ CX
	JNZ block

done:
	MOVQ R8, separators+72(FP)
	MOVQ R9, lineEnds+80(FP)
	RET
