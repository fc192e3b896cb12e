//go:build !purego

#include "textflag.h"

// The micro-kernels hold a tile of c, two vectors wide, in registers. They multiply and
// then add, never fused, to round as the portable kernel does. The depth is at least 1.
// CX counts the depth, SI runs along a and DI along b, BX is c, and DX is its stride in bytes.

#define LOAD(left, right, width) \
	VMOVUPS (AX), left;       \
	VMOVUPS width(AX), right; \
	ADDQ    DX, AX

#define STORE(left, right, width) \
	VMOVUPS left, (BX);       \
	VMOVUPS right, width(BX); \
	ADDQ    DX, BX

#define ROW(BROADCAST, MUL, ADD, offset, left, right, b0, b1, x, t) \
	BROADCAST offset(SI), x;   \
	MUL       b0, x, t;        \
	ADD       t, left, left;   \
	MUL       b1, x, x;        \
	ADD       x, right, right

#define TILE512(BROADCAST, MUL, ADD, size) \
	IMULQ $size, DX; \
	MOVQ BX, AX; \
	LOAD(Z0, Z1, 64); \
	LOAD(Z2, Z3, 64); \
	LOAD(Z4, Z5, 64); \
	LOAD(Z6, Z7, 64); \
	LOAD(Z8, Z9, 64); \
	LOAD(Z10, Z11, 64); \
	LOAD(Z12, Z13, 64); \
	LOAD(Z14, Z15, 64); \
loop: \
	VMOVUPS (DI), Z16; \
	VMOVUPS 64(DI), Z17; \
	ROW(BROADCAST, MUL, ADD, (0*size), Z0, Z1, Z16, Z17, Z18, Z19); \
	ROW(BROADCAST, MUL, ADD, (1*size), Z2, Z3, Z16, Z17, Z18, Z19); \
	ROW(BROADCAST, MUL, ADD, (2*size), Z4, Z5, Z16, Z17, Z18, Z19); \
	ROW(BROADCAST, MUL, ADD, (3*size), Z6, Z7, Z16, Z17, Z18, Z19); \
	ROW(BROADCAST, MUL, ADD, (4*size), Z8, Z9, Z16, Z17, Z18, Z19); \
	ROW(BROADCAST, MUL, ADD, (5*size), Z10, Z11, Z16, Z17, Z18, Z19); \
	ROW(BROADCAST, MUL, ADD, (6*size), Z12, Z13, Z16, Z17, Z18, Z19); \
	ROW(BROADCAST, MUL, ADD, (7*size), Z14, Z15, Z16, Z17, Z18, Z19); \
	ADDQ $(8*size), SI; \
	ADDQ $128, DI; \
	DECQ CX; \
	JNZ  loop; \
	STORE(Z0, Z1, 64); \
	STORE(Z2, Z3, 64); \
	STORE(Z4, Z5, 64); \
	STORE(Z6, Z7, 64); \
	STORE(Z8, Z9, 64); \
	STORE(Z10, Z11, 64); \
	STORE(Z12, Z13, 64); \
	STORE(Z14, Z15, 64); \
	VZEROUPPER

#define TILE256(BROADCAST, MUL, ADD, size) \
	IMULQ $size, DX; \
	MOVQ BX, AX; \
	LOAD(Y0, Y1, 32); \
	LOAD(Y2, Y3, 32); \
	LOAD(Y4, Y5, 32); \
	LOAD(Y6, Y7, 32); \
loop: \
	VMOVUPS (DI), Y8; \
	VMOVUPS 32(DI), Y9; \
	ROW(BROADCAST, MUL, ADD, (0*size), Y0, Y1, Y8, Y9, Y10, Y11); \
	ROW(BROADCAST, MUL, ADD, (1*size), Y2, Y3, Y8, Y9, Y10, Y11); \
	ROW(BROADCAST, MUL, ADD, (2*size), Y4, Y5, Y8, Y9, Y10, Y11); \
	ROW(BROADCAST, MUL, ADD, (3*size), Y6, Y7, Y8, Y9, Y10, Y11); \
	ADDQ $(4*size), SI; \
	ADDQ $64, DI; \
	DECQ CX; \
	JNZ  loop; \
	STORE(Y0, Y1, 32); \
	STORE(Y2, Y3, 32); \
	STORE(Y4, Y5, 32); \
	STORE(Y6, Y7, 32); \
	VZEROUPPER

TEXT ·tile32AVX512(SB), NOSPLIT, $0-40
	MOVQ depth+0(FP), CX
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DI
	MOVQ c+24(FP), BX
	MOVQ stride+32(FP), DX
	TILE512(VBROADCASTSS, VMULPS, VADDPS, 4)
	RET

TEXT ·tile32AVX(SB), NOSPLIT, $0-40
	MOVQ depth+0(FP), CX
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DI
	MOVQ c+24(FP), BX
	MOVQ stride+32(FP), DX
	TILE256(VBROADCASTSS, VMULPS, VADDPS, 4)
	RET

TEXT ·tile64AVX512(SB), NOSPLIT, $0-40
	MOVQ depth+0(FP), CX
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DI
	MOVQ c+24(FP), BX
	MOVQ stride+32(FP), DX
	TILE512(VBROADCASTSD, VMULPD, VADDPD, 8)
	RET

TEXT ·tile64AVX(SB), NOSPLIT, $0-40
	MOVQ depth+0(FP), CX
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DI
	MOVQ c+24(FP), BX
	MOVQ stride+32(FP), DX
	TILE256(VBROADCASTSD, VMULPD, VADDPD, 8)
	RET

// The elementwise loops take a positive multiple of 32 bytes, with x in Y0 and y in Y1.

#define EACH(OP) \
	XORQ    AX, AX;          \
loop:                        \
	VMOVUPS (SI)(AX*1), Y0;  \
	VMOVUPS (DX)(AX*1), Y1;  \
	OP;                      \
	VMOVUPS Y0, (DI)(AX*1);  \
	ADDQ    $32, AX;         \
	CMPQ    AX, CX;          \
	JLT     loop;            \
	VZEROUPPER

#define SUM VADDPS Y1, Y0, Y0
#define DIFFERENCE VSUBPS Y1, Y0, Y0
#define PRODUCT VMULPS Y1, Y0, Y0
#define QUOTIENT VDIVPS Y1, Y0, Y0
#define ROOT VSQRTPS Y0, Y0

TEXT ·add32(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ y+16(FP), DX
	MOVQ bytes+24(FP), CX
	EACH(SUM)
	RET

TEXT ·subtract32(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ y+16(FP), DX
	MOVQ bytes+24(FP), CX
	EACH(DIFFERENCE)
	RET

TEXT ·multiply32(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ y+16(FP), DX
	MOVQ bytes+24(FP), CX
	EACH(PRODUCT)
	RET

TEXT ·divide32(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ y+16(FP), DX
	MOVQ bytes+24(FP), CX
	EACH(QUOTIENT)
	RET

TEXT ·sqrt32(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ y+16(FP), DX
	MOVQ bytes+24(FP), CX
	EACH(ROOT)
	RET
