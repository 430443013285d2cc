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
