#include "textflag.h"

// func dot4AVX(lanes *[4][4]float64, a, b, c, d, xs *float64, n int)
TEXT ·dot4AVX(SB), NOSPLIT, $0-56
	MOVQ   lanes+0(FP), DI
	MOVQ   a+8(FP), R8
	MOVQ   b+16(FP), R9
	MOVQ   c+24(FP), R10
	MOVQ   d+32(FP), R11
	MOVQ   xs+40(FP), SI
	MOVQ   n+48(FP), CX
	XORQ   AX, AX
	VXORPD Y0, Y0, Y0
	VXORPD Y1, Y1, Y1
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3

next:
	// The processor does not read ahead past the end of a page by itself. A prefetch cannot fault.
	PREFETCHT0 768(R8)(AX*8)
	PREFETCHT0 768(R9)(AX*8)
	PREFETCHT0 768(R10)(AX*8)
	PREFETCHT0 768(R11)(AX*8)

	VMOVUPD (SI)(AX*8), Y4
	VMULPD  (R8)(AX*8), Y4, Y5
	VMULPD  (R9)(AX*8), Y4, Y6
	VMULPD  (R10)(AX*8), Y4, Y7
	VMULPD  (R11)(AX*8), Y4, Y8
	VADDPD  Y5, Y0, Y0
	VADDPD  Y6, Y1, Y1
	VADDPD  Y7, Y2, Y2
	VADDPD  Y8, Y3, Y3
	ADDQ    $4, AX
	CMPQ    AX, CX
	JLT     next

	VMOVUPD Y0, (DI)
	VMOVUPD Y1, 32(DI)
	VMOVUPD Y2, 64(DI)
	VMOVUPD Y3, 96(DI)
	VZEROUPPER
	RET
