package decode

import (
	"math"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// value is 32 bits in each lane of a warp.
type value struct {
	kind valueKind
	// isScratch tells that one step of the slot writes it, and that nothing outside the slot sees it.
	isScratch bool
	// isUniform marks a register that is the same in every lane.
	isUniform bool
	// isInverted stands for the complement of a mask.
	isInverted bool
	// index counts the slot's scratch values, a warp's rows, or its pairs of masks.
	index uint16
	pool  wire.PoolRow
}

type valueKind uint8

const (
	// A pooled value is a literal or a constant.
	pooled valueKind = iota + 1
	row
	// A mask is 0 or 1 in each lane.
	mask
)

// pair is 64 bits, the low word first.
type pair [2]value

// Indexes of pairs of masks. Pair 0 is false and true.
const (
	firstPredicate        = 1
	firstUniformPredicate = 8
	firstScratchMask      = 15
)

const (
	allOnes = math.MaxUint32
	signBit = 1 << 31
)

var (
	zero = literal(0)
	one  = literal(1)

	never  = value{kind: mask, isUniform: true}
	always = never.not()
)

func literal(number uint32) value { return pooledFrom(wire.SourceLiteral, 0, number) }

func pooledFrom(source wire.Source, index, offset uint32) value {
	return value{kind: pooled, pool: wire.PoolRow{Source: source, Index: index, Offset: offset, Keep: allOnes}}
}

// known returns the number, if the value is a literal.
func (v value) known() (number uint32, isKnown bool) {
	return v.pool.Offset, v.kind == pooled && v.pool.Source == wire.SourceLiteral
}

// isBoolean reports whether the value is known to be 0 or 1.
func (v value) isBoolean() bool { return v.kind == mask || v == zero || v == one }

// not gives the complement of a mask.
func (v value) not() value {
	v.isInverted = !v.isInverted
	return v
}

// notIf gives the complement of a mask if a condition holds.
func (v value) notIf(condition bool) value {
	v.isInverted = v.isInverted != condition
	return v
}

// shares reports whether two values are in the same place, so that writing one changes the other.
func (v value) shares(other value) bool {
	return v.kind != pooled && v.kind == other.kind && v.isScratch == other.isScratch && v.index == other.index
}

// operand is how an operation names a row or a mask.
func (v value) operand() uint16 {
	if v.kind == row {
		return v.index
	}
	if v.isInverted {
		return 2*v.index + 1
	}
	return 2 * v.index
}

// transformed is (v >> shift) & keep ^ flip of a pooled value, which the library works out once for a launch.
func (v value) transformed(shift uint8, keep, flip uint32) value {
	if number, isKnown := v.known(); isKnown {
		return literal(number>>shift&keep ^ flip)
	}
	v.pool.Shift += shift
	v.pool.Keep = v.pool.Keep >> shift & keep
	v.pool.Flip = v.pool.Flip>>shift&keep ^ flip
	if v.pool.Keep == 0 {
		return literal(v.pool.Flip)
	}
	return v
}

// lowBits has ones in the last count bits.
func lowBits(count uint8) uint32 { return uint32(uint64(1)<<min(count, 32) - 1) }

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
