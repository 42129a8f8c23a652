package decode

import (
	"slices"
	"strings"
)

// instructions is the language: what lowers each opcode. Each takes the modifiers that it knows, in any order but for
// the types, and any that is left refuses the mnemonic.
var instructions = map[string]func(*lowering){
	"mov": lowerMove, "selp": lowerSelect, "cvt": lowerConversion,
	"sub": lowerSubtract, "neg": lowerNegate, "abs": lowerAbsolute, "mad": lowerMultiplyAdd, "sad": lowerDistance,
	"add": either(lowerFloatAdd, lowerAdd),
	"mul": either(lowerFloatMultiply, lowerMultiply),
	"min": either(lowerFloatExtreme, lowerExtreme),
	"max": either(lowerFloatExtreme, lowerExtreme),

	"set":  either(lowerFloatSet, lowerSet),
	"setp": either(lowerFloatSetPredicate, lowerSetPredicate),

	"and": lowerLogic, "or": lowerLogic, "xor": lowerLogic, "andn": lowerLogic, "orn": lowerLogic,
	"not": lowerNot, "cnot": lowerLogicalNot, "lop3": lowerTruthTable, "shl": lowerShift, "shr": lowerShift,
	"popc": lowerCountOnes, "clz": lowerCountZeros, "brev": lowerReverse,
	"prmt": lowerPermute, "dp4a": lowerDotProduct, "dp2a": lowerDotProduct,

	"fma": lowerFuse, "divcheck": lowerDivisionCheck,
	"rcp": lowerEstimate, "rsqrt": lowerEstimate, "sqrt": lowerEstimate, "ex2": lowerEstimate,
	"lg2": lowerEstimate, "tanh": lowerEstimate, "sin": lowerEstimate, "cos": lowerEstimate,

	"ld": lowerLoad, "st": lowerStore, "cp": lowerCopy, "isspacep": lowerSpaceTest, "prefetch": lowerPrefetch,
	"membar": lowerFence, "invalidate": lowerInvalidate,
	"atom": lowerAtomic, "red": lowerAtomic, "mbarrier": lowerMemoryBarrier, "barrier": lowerClusterBarrier,

	"mma": lowerProduct, "ldmatrix": lowerMatrixMove, "stmatrix": lowerMatrixMove, "movmatrix": lowerTranspose,
	"wgmma": lowerWarpgroup,
	"tex":   lowerTexture, "tld4": lowerGather, "txq": lowerTextureQuery, "suld": lowerSurface, "sust": lowerSurface,

	"shfl": lowerShuffle, "vote": lowerVote, "match": lowerMatch, "redux": lowerWarpReduction, "elect": lowerElect,
	"vprintf": lowerPrint, "assertfail": lowerAssertion, "malloc": lowerAllocate, "free": lowerRelease,

	"nop": lowerNothing, "trap": lowerTrap, "depbar": lowerCounterWait, "bar": lowerBlockBarrier,
	"bra": lowerBranch, "brx": lowerIndirectBranch, "exit": lowerExit, "yield": lowerYield, "nanosleep": lowerSleep,
	"bssy": lowerNoteMembers, "bsync": lowerConverge, "break": lowerLeave,
	"warpsync": lowerSynchronize, "endcollective": lowerEndCollective, "push": lowerPush, "pop": lowerPop,
}

// either picks by whether the mnemonic names a floating-point type.
func either(forFloats, forIntegers func(*lowering)) func(*lowering) {
	return func(l *lowering) {
		if slices.ContainsFunc(l.modifiers, func(name string) bool { return isFloat(numberTypes[name]) }) {
			forFloats(l)
		} else {
			forIntegers(l)
		}
	}
}

// mnemonic is a name such as fma.rz.ftz.f32, with the modifiers that have not been taken yet.
type mnemonic struct {
	opcode    string
	modifiers []string
}

func splitMnemonic(text string) mnemonic {
	parts := strings.Split(text, ".")
	return mnemonic{parts[0], parts[1:]}
}

// take removes a modifier, and reports whether it was there.
func (m *mnemonic) take(modifier string) bool {
	_, found := m.takeOneOf(modifier)
	return found
}

// takeOneOf removes the leftmost modifier that is among the choices, and returns its index there, or 0.
func (m *mnemonic) takeOneOf(choices ...string) (index int, found bool) {
	for i, modifier := range m.modifiers {
		if index := slices.Index(choices, modifier); index >= 0 {
			m.modifiers = slices.Delete(m.modifiers, i, i+1)
			return index, true
		}
	}
	return 0, false
}

// needOneOf is takeOneOf for a modifier that must be there.
func (l *lowering) needOneOf(choices ...string) int {
	index, found := l.takeOneOf(choices...)
	l.require(found)
	return index
}
