package decode

// A warp's share of a warpgroup's product. It is the mma of the same modifiers, once for every 8 columns:
//
//	wgmma.m16n8k16.row.col.f32.f16.f16.f32.align25.batch16 d, a, b, c, adds, columns
//
// d and c are the first of consecutive registers, and c counts only if adds holds. b is a descriptor of shared memory,
// and so is a unless it has four words. A minus sign negates either matrix.

import (
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

const (
	columnsInPass = 8
	mostColumns   = 256
	warpsInGroup  = 4
	// Shared memory gives the tensor cores so many bytes in a cycle.
	sharedBytesInCycle = 128
)

func lowerWarpgroup(l *lowering) {
	switch {
	case l.take("commit_group"):
		l.expect(0, 0)
		l.warpgroup.Passes = max(l.warpgroup.Passes, 1)
		l.wait(wire.WaitKindCommitProducts, zero, zero, zero)
	case l.take("wait_group"):
		l.expectSteering(1)
		l.wait(wire.WaitKindCounter, literal(wire.ProductCounter), l.integer(0), zero)
		// Each warp reads the operands when it issues the product. Once all four are here, any may reuse that memory.
		arrival := wire.Modifiers{Arrival: wire.Arrival{Waits: true, InWarpgroup: true}}
		l.emit(l.on(wire.OpArrive, zero, literal(warpsInGroup*warpLanes)).andMask(never).with(arrival))
	default:
		l.lowerWarpgroupProduct()
	}
}

func (l *lowering) lowerWarpgroupProduct() {
	m := l.takeProduct()
	transposesA, transposesB := !m.Product.RowsInLanes, !m.Product.ColumnsInLanes
	m.Product.RowsInLanes, m.Product.ColumnsInLanes = true, true
	op := l.takeProductForm(&m)
	// A row of A is 32 bytes long in every shape.
	const lineBits = 256
	l.require(m.Product.Rows == 16 && int(m.Product.Depth)*int(m.From.Width) == lineBits && m.C == m.To)
	l.require(m.From.Width == 16 || !transposesA && !transposesB)
	l.expect(1, choose(m.Product.Sparse, 7, 5))
	columns := l.known(5)
	if columns == 0 || columns > mostColumns || columns%columnsInPass != 0 {
		failf(l.operand(5).Pos, "the columns must be a multiple of %d, up to %d", columnsInPass, mostColumns)
	}

	const tileBytes = 128
	tilesOfB := choose[uint8](m.Product.Sparse, 4, 2)
	l.warpgroup.Passes = columns / columnsInPass
	sharedBytes := l.warpgroup.Passes * uint32(tilesOfB) * tileBytes
	a := l.readWords(l.operand(1).Words, wordsInOperand)
	if len(l.operand(1).Words) < wordsInOperand {
		a = l.loadFragment(1, wire.Fragment{Halves: 2, Tiles: 2}, transposesA, 0)
		sharedBytes += warpsInGroup * wordsInOperand * tileBytes
	}
	l.warpgroup.SharedCycles = sharedBytes / sharedBytesInCycle
	a = l.signedFragment(1, a, m.From)

	adds := l.condition(l.operand(4))
	words := uint32(m.To.Width) / 8
	for pass := range l.warpgroup.Passes {
		b := l.loadFragment(2, wire.Fragment{Halves: 1, Tiles: tilesOfB}, transposesB, pass*columnsInPass)
		c := slices.Repeat([]value{zero}, wordsInOperand)
		for n := range words {
			c[n] = l.pick(l.read(l.following(3, pass*words+n)), zero, adds)
		}
		sources := slices.Concat(a, l.signedFragment(2, b, m.B), c)
		if m.Product.Sparse {
			sources = slices.Concat(sources, l.words(6, 1), l.words(7, 1))
		}
		sums := l.emitRows(l.on(op, sources...).with(m), wordsInOperand)
		for n := range words {
			l.writes = append(l.writes, write{l.following(0, pass*words+n), ptxplus.Whole, sums[n]})
		}
	}
}

// following gives the register so many places after an operand's. A source may also be a number.
func (l *lowering) following(i int, places uint32) ptxplus.Word {
	const generalRegisters = 255
	word := l.operand(i).Words[0]
	if word.Kind == ptxplus.Immediate {
		return word
	}
	word.Number += places
	if word.Kind != ptxplus.General || word.Number >= generalRegisters {
		failf(l.operand(i).Pos, "the sums do not fit the general registers")
	}
	return word
}

// loadFragment reads the matrix that an operand describes, from a row of A or a column of B on.
func (l *lowering) loadFragment(i int, shape wire.Fragment, transposes bool, firstLine uint32) []value {
	descriptor := l.unmarked(i)
	loading := l.on(wire.OpLoadFragment, descriptor[:]...).withImmediate(int32(firstLine))
	return l.emitRows(loading.with(wire.Modifiers{Fragment: shape, Transposes: transposes}), wordsInOperand)
}

// signedFragment applies an operand's minus sign to each element of its fragment.
func (l *lowering) signedFragment(i int, fragment []value, t wire.NumberType) []value {
	o := l.operand(i)
	requireValue(o)
	if o.Marks == 0 {
		return fragment
	}
	if o.Marks != ptxplus.Negated || !isFloat(t) {
		failf(o.Pos, "a matrix takes only a minus sign, and only if it has floats")
	}
	var signs uint32
	for shift := uint8(0); shift < 32; shift += t.Width {
		signs |= signOf(t) << shift
	}
	negated := make([]value, len(fragment))
	for n, word := range fragment {
		negated[n] = l.xor(word, literal(signs))
	}
	return negated
}
