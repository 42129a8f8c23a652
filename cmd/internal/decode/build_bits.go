package decode

// Building logic, shifts and rearrangements of bits.

import (
	"math/bits"
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// literalLast orders the sources of an operation that commutes, and gives the second if it is a literal.
func literalLast(a, b value) (first, second value, number uint32, isKnown bool) {
	if _, isKnown := a.known(); isKnown {
		a, b = b, a
	}
	number, isKnown = b.known()
	return a, b, number, isKnown
}

func (l *lowering) and(a, b value) value {
	a, b, number, isKnown := literalLast(a, b)
	switch {
	case isKnown && number == allOnes:
		return a
	case b == zero:
		return zero
	case isKnown && a.kind == pooled:
		return a.transformed(0, number, 0)
	case areConditions(a, b):
		return l.both(l.nonzero(a), l.nonzero(b))
	}
	return l.word(l.on(wire.OpBitAnd, a, b))
}

func (l *lowering) or(a, b value) value {
	a, b, number, isKnown := literalLast(a, b)
	switch {
	case b == zero:
		return a
	case isKnown && a.kind == pooled:
		return a.transformed(0, ^number, number)
	case areConditions(a, b):
		return l.any(l.nonzero(a), l.nonzero(b))
	}
	return l.word(l.on(wire.OpBitOr, a, b))
}

func (l *lowering) xor(a, b value) value {
	a, b, number, isKnown := literalLast(a, b)
	switch {
	case b == zero:
		return a
	case isKnown && a.kind == pooled:
		return a.transformed(0, allOnes, number)
	case areConditions(a, b):
		return l.differ(l.nonzero(a), l.nonzero(b))
	}
	return l.word(l.on(wire.OpBitXor, a, b))
}

// A shift by 32 or more leaves nothing, or only copies of the sign.

func (l *lowering) shiftLeft(a, count value) value {
	n, isKnown := count.known()
	number, aIsKnown := a.known()
	switch {
	case count == zero || a == zero:
		return a
	case isKnown && n >= 32:
		return zero
	case isKnown && aIsKnown:
		return literal(number << n)
	}
	return l.word(l.on(wire.OpShiftLeft, a, count))
}

func (l *lowering) shiftRight(a, count value, isSigned bool) value {
	n, isKnown := count.known()
	switch {
	case count == zero || a == zero:
		return a
	case isSigned:
		return l.word(l.on(wire.OpShiftRightSigned, a, count))
	case isKnown && n >= 32:
		return zero
	case isKnown && a.kind == pooled:
		return a.transformed(uint8(n), allOnes, 0)
	}
	return l.word(l.on(wire.OpShiftRightUnsigned, a, count))
}

func (l *lowering) shiftPairLeft(a pair, count value) pair {
	low := l.shiftLeft(a[0], count)
	n, isKnown := count.known()
	switch {
	case isKnown && n >= 32:
		return pair{low, l.shiftLeft(a[0], literal(n-32))}
	case isKnown && a[1] == zero:
		return pair{low, l.shiftRight(a[0], literal(32-n), false)}
	case a[0] == zero:
		return pair{low, l.shiftLeft(a[1], count)}
	}
	return pair{low, l.word(l.on(wire.OpShiftLeftHigh, a[0], a[1], count))}
}

func (l *lowering) shiftPairRight(a pair, count value, isSigned bool) pair {
	high := l.shiftRight(a[1], count, isSigned)
	n, isKnown := count.known()
	switch {
	case isKnown && n >= 32:
		return pair{l.shiftRight(a[1], literal(n-32), isSigned), high}
	case a[1] == zero:
		return pair{l.shiftRight(a[0], count, false), high}
	}
	op := choose(isSigned, wire.OpShiftRightLowSigned, wire.OpShiftRightLowUnsigned)
	return pair{l.word(l.on(op, a[0], a[1], count)), high}
}

// field gives some bits of a word, extended with zeros.
func (l *lowering) field(v value, shift, width uint8) value {
	shifted := l.shiftRight(v, literal(uint32(shift)), false)
	if shift+width >= 32 {
		return shifted
	}
	return l.and(shifted, literal(lowBits(width)))
}

// extend gives the low bits of a word as an integer of a type, extended to the whole word.
func (l *lowering) extend(v value, t wire.NumberType) value {
	if !t.IsSigned {
		return l.field(v, 0, t.Width)
	}
	unused := literal(uint32(32 - min(t.Width, 32)))
	return l.shiftRight(l.shiftLeft(v, unused), unused, true)
}

// extendToPair extends a word by its type's sign.
func (l *lowering) extendToPair(v value, t wire.NumberType) pair {
	if t.IsSigned {
		return pair{v, l.shiftRight(v, literal(31), true)}
	}
	return pair{v, zero}
}

// rotatedField is the bits that are kept of a value, once it has been rotated right.
type rotatedField struct {
	of       value
	rotation uint8
	kept     uint32
}

// merge joins two fields.
func (l *lowering) merge(a, b rotatedField) value {
	x, aIsKnown := a.of.known()
	y, bIsKnown := b.of.known()
	if aIsKnown && bIsKnown {
		return literal(bits.RotateLeft32(x, -int(a.rotation))&a.kept | bits.RotateLeft32(y, -int(b.rotation))&b.kept)
	}
	merging := l.on(wire.OpMergeFields, a.of, literal(a.kept), b.of, literal(b.kept))
	return l.word(merging.withImmediate(int32(a.rotation) | int32(b.rotation)<<8))
}

// permute is prmt with a known selector. Bytes that come from one source by one rotation move together.
func (l *lowering) permute(a, b value, selector uint32) value {
	const replicatesSigns = 0x8888
	if selector&replicatesSigns != 0 {
		return l.word(l.on(wire.OpPermuteBytes, a, b, literal(selector)))
	}
	var fields []rotatedField
	for to := range uint8(4) {
		from := uint8(selector >> (4 * to) & 7)
		moved := rotatedField{choose(from < 4, a, b), 8 * ((from - to) % 4), 0xff << (8 * to)}
		movesAlike := func(f rotatedField) bool { return f.of == moved.of && f.rotation == moved.rotation }
		alike := slices.IndexFunc(fields, movesAlike)
		if alike >= 0 {
			fields[alike].kept |= moved.kept
		} else if moved.of != zero {
			fields = append(fields, moved)
		}
	}
	result := zero
	for two := range slices.Chunk(fields, 2) {
		two = append(two, rotatedField{of: zero})
		result = l.or(result, l.merge(two[0], two[1]))
	}
	return result
}
