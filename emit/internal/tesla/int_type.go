package tesla

import (
	"math"
	"strconv"
)

// intType is an integer format.
type intType struct {
	Bits   int
	Signed bool
}

// parseIntType reads a SASS modifier such as "S16".
func parseIntType(modifier string) intType {
	bits, _ := strconv.Atoi(modifier[1:])
	return intType{bits, modifier[0] == 'S'}
}

func (t intType) String() string {
	switch t {
	case intType{32, false}:
		return ".u32"
	case intType{32, true}:
		return ".s32"
	case intType{t.Bits, true}:
		return ".s" + strconv.Itoa(t.Bits)
	}
	return ".u" + strconv.Itoa(t.Bits)
}

// bounds returns the smallest value and the value just past the largest.
func (t intType) bounds() (low, past float64) {
	if t.Signed {
		return -math.Ldexp(1, t.Bits-1), math.Ldexp(1, t.Bits-1)
	}
	return 0, math.Ldexp(1, t.Bits)
}

// typeOf is the integer type that a modifier names; none means U32.
func (c *context) typeOf(r role) intType {
	if c.mods[r] == "" {
		return intType{Bits: 32}
	}
	return parseIntType(c.mods[r])
}
