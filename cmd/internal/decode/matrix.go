package decode

// Matrix products, D = A * B + C, with the fragments that the PTX manual draws, and the moves of such fragments:
//
//	mma.m16n8k16.row.col.f32.f16.f16.f32.align24.batch8 d, a, b, c
//	mma.m8n8k4.step0.row.col.f32.f16.f16.f32.align23.batch4 d, a, b, c    two registers of Volta's D
//	mma.sp.m16n8k32.row.col.f32.f16.f16.f32.align24.batch8 d, a, b, c, metadata, selector
//	mma.m16n8k64.row.col.f32.e2m1.e2m1.f32.align25.batch64.scale4.ue4m3 d, a, b, c, scales of a, scales of b, selector

import (
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

const (
	warpLanes = 32
	mostTerms = 64
)

// takeProduct works out the rows and the depth from a shape's index here.
var productShapes = []string{
	"m8n8k4", "m8n8k8", "m8n8k16", "m8n8k32", "m8n8k64", "m8n8k128", "m8n8k256",
	"m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32", "m16n8k64", "m16n8k128", "m16n8k256",
}

func (l *lowering) takeProduct() wire.Modifiers {
	depths := len(productShapes) / 2
	shape := l.needOneOf(productShapes...)
	m := wire.Modifiers{To: l.takeType(), From: l.takeType(), B: l.takeType(), C: l.takeType()}
	p := &m.Product
	p.Rows = 8 << (shape / depths)
	p.Depth = 4 << (shape % depths)
	p.Sparse = l.take("sp")
	width := int(m.From.Width)
	l.require(m.From.Width == m.B.Width)
	if p.Sparse {
		l.require(p.Rows == 16 && int(p.Depth)*width == 512 && width >= 8 && width <= 32)
		p.Depth /= 2
	}
	l.require(int(p.Rows)*int(p.Depth)*width <= wordsInOperand*warpLanes*32)
	l.require(width == 1 || p.Depth <= mostTerms)
	p.RowsInLanes = l.needOneOf("row", "col") == 0
	p.ColumnsInLanes = l.needOneOf("row", "col") == 1
	return m
}

// takeAccumulator takes how the tensor core adds narrow floats; see arithmetic/dot.h.
func (l *lowering) takeAccumulator(m *wire.Modifiers) {
	m.Product.AlignedBits = []uint8{13, 23, 24, 25}[l.needOneOf("align13", "align23", "align24", "align25")]
	m.Product.Batch = 4 << l.needOneOf("batch4", "batch8", "batch16", "batch32", "batch64")
	sums := []wire.NumberType{f16, f32}
	l.require(uint16(m.Product.Batch) <= m.Product.Depth && slices.Contains(sums, m.To) && slices.Contains(sums, m.C))
	l.require(m.From != f32 && m.B != f32 && isFloat(m.B))
}

// takeProductForm completes the modifiers, and picks the operation.
func (l *lowering) takeProductForm(m *wire.Modifiers) wire.Op {
	p := &m.Product
	if step, found := l.takeOneOf("step0", "step1", "step2", "step3"); found {
		l.takeAccumulator(m)
		p.Step = uint8(step)
		l.require(p.Depth == 4 && m.From == f16 && m.B == f16 && (m.To == f32 || step < 2 && m.C == f16))
		return wire.OpMultiplyQuadPairs
	}
	fillsRegisters := int(p.Depth)*int(m.From.Width) >= 4*32
	l.require(p.RowsInLanes && p.ColumnsInLanes && fillsRegisters)
	switch {
	case m.From == f64:
		mode := l.takeMode()
		m.Rounding = mode.Rounding
		l.require(mode == wire.Modifiers{Rounding: m.Rounding} && p.Rows == 8 && m.To == f64 && m.C == f64)
		return wire.OpMultiplyDoubleMatrices
	case isFloat(m.From):
		l.takeAccumulator(m)
		return wire.OpMultiplyFloatMatrices
	}
	l.require(m.From.Width <= 8 && !isFloat(m.B) && m.To == numberTypes["s32"] && m.C == m.To)
	m.Finite = l.take("satfinite")
	// A product of bits is their conjunction.
	m.Combination = wire.CombinationBitAnd
	if m.From.Width == 1 && l.take("popc") && l.needOneOf("and", "xor") == 1 {
		m.Combination = wire.CombinationBitXor
	}
	return wire.OpMultiplyIntegerMatrices
}

func lowerProduct(l *lowering) {
	m := l.takeProduct()
	op := l.takeProductForm(&m)
	extras := choose(m.Product.Sparse, 2, 0)
	if blocks, found := l.takeOneOf("scale1", "scale2", "scale4"); found {
		l.require(op == wire.OpMultiplyFloatMatrices && !m.Product.Sparse && m.Product.Rows == 16)
		m.Product.Scales = 1 << blocks
		m.Product.ScalesArePowers = l.needOneOf("ue8m0", "ue4m3") == 0
		extras = 3
	}
	l.expect(1, 3+extras)
	sources := slices.Concat(l.words(1, wordsInOperand), l.words(2, wordsInOperand), l.words(3, wordsInOperand))
	for i := range extras {
		sources = append(sources, l.words(4+i, 1)...)
	}
	l.setWords(0, l.rounded(m.Rounding, l.on(op, sources...).with(m), wordsInOperand)...)
}

func lowerMatrixMove(l *lowering) {
	const rowBytes = 16
	l.require(l.take("m8n8") && l.take("b16") && l.take("shared"))
	count := 1 << l.needOneOf("x1", "x2", "x4")
	m := wire.Modifiers{Access: wire.Access{Space: wire.SpaceShared, Bytes: rowBytes}, Transposes: l.take("trans")}
	if l.opcode == "ldmatrix" {
		if packing, found := l.takeOneOf("from4", "from6"); found {
			m.From.Width = uint8(4 + 2*packing)
		}
		l.expect(1, 1)
		loading := l.accessing(wire.OpLoadMatrices, l.address(1), m, literal(uint32(count)))
		l.setWords(0, l.emitRows(loading, wordsInOperand)[:count]...)
		return
	}
	l.expect(0, 2)
	m.Access.Kind = wire.AccessKindStore
	sources := append([]value{literal(uint32(count))}, l.words(1, wordsInOperand)...)
	l.emit(l.accessing(wire.OpStoreMatrices, l.address(0), m, sources...))
}

func lowerTranspose(l *lowering) {
	l.require(l.take("m8n8") && l.take("b16") && l.take("trans"))
	l.expect(1, 1)
	l.setWords(0, l.word(l.on(wire.OpTranspose, l.words(1, 1)...)))
}
