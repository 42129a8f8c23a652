package lower

import (
	"fmt"
	"strings"
	"sync"
)

// FusedDouble computes x*y+z with one rounding, in integer arithmetic.
func (b *Builder) FusedDouble(dst, x, y, z Value, mode Rounding) {
	// mul.ff64 by one applies a minus sign and reads pairs and constants alike.
	for i, source := range []Value{x, y, z} {
		b.Do("mul.ff64", RoutineVector(2*i, 2), source, b.Double(1))
	}
	b.Do("mov.u32", RoutineReg(6), Imm(int(mode)))
	b.Call(fusedDouble())
	b.Op("mov.bb64", dst, RoutineVector(0, 2))
}

// unpackDouble leaves the significand of a pair in m with its top bit set, and
// the matching biased exponent in e.
func unpackDouble(low, high, m, e string) string {
	return strings.NewReplacer("LO", low, "HI", high, "M", m, "E", e).Replace(`
	bfe.u32 E, HI, 20, 11; and.b32 $h8, HI, 0xfffff;
	setp.ne.u32 $h9, E, 0; @$h9 or.b32 $h8, $h8, 0x100000; max.u32 E, E, 1;
	mov.b64 M, {LO,$h8}; clz.b64 $h8, M; shl.b64 M, M, $h8; sub.s32 E, E, $h8; add.s32 E, E, 11;`)
}

// shiftRightSticky shifts the 128 bits high:low right by count, from 0 to 127,
// and ORs what falls out into the last bit.
func shiftRightSticky(high, low, count string) string {
	return strings.NewReplacer("HI", high, "LO", low, "N", count).Replace(`
	mov.u64 $h30, 0; setp.ge.u32 $h9, N, 64;
	@$h9 mov.u64 $h30, LO; @$h9 mov.u64 LO, HI; @$h9 mov.u64 HI, 0; and.b32 N, N, 63;
	sub.u64 $h31, 64, N; shl.b64 $h8, LO, $h31; or.b64 $h30, $h30, $h8;
	shr.u64 LO, LO, N; shl.b64 $h8, HI, $h31; or.b64 LO, LO, $h8; shr.u64 HI, HI, N;
	setp.ne.u64 $h9, $h30, 0; @$h9 or.b64 LO, LO, 1;`)
}

// fusedDouble takes x, y and z in $h0 to $h5 and the Rounding in $h6, and
// returns in $h0 and $h1. Registers hold 64 bits where an instruction says so.
var fusedDouble = sync.OnceValue(func() *Routine {
	return &Routine{Name: "dfma", Body: fmt.Sprintf(`
	// Rounding down is rounding up with the signs flipped.
	setp.eq.u32 $h9, $h6, 2; selp.u32 $h7, 0x80000000, 0, $h9;
	xor.b32 $h1, $h1, $h7; xor.b32 $h5, $h5, $h7;
	// A zero, infinite or NaN factor makes the product exact.
	mul.ff64 {$h10,$h11}, {$h0,$h1}, {$h2,$h3};
	mov.u32 $h12, 0; mov.u32 $h13, 0x7ff00000;
	set.lt.abs.u32.ff64 $h8, {$h0,$h1}, {$h12,$h13}; set.lt.abs.u32.ff64 $h9, {$h2,$h3}, {$h12,$h13}; and.b32 $h8, $h8, $h9;
	set.ne.u32.ff64 $h9, {$h0,$h1}, {$h12,$h12}; and.b32 $h8, $h8, $h9;
	set.ne.u32.ff64 $h9, {$h2,$h3}, {$h12,$h12}; and.b32 $h8, $h8, $h9;
	setp.eq.u32 $h9, $h8, 0; @$h9 add.ff64 {$h0,$h1}, {$h10,$h11}, {$h4,$h5}; @$h9 bra l_done@;
	set.lt.abs.u32.ff64 $h8, {$h4,$h5}, {$h12,$h13};
	setp.eq.u32 $h9, $h8, 0; @$h9 mov.bb64 {$h0,$h1}, {$h4,$h5}; @$h9 bra l_done@;
	%s %s %s
	// The product of the significands, scaled to [2^124, 2^126), in $h20:$h21.
	shr.u64 $h10, $h10, 1; shr.u64 $h11, $h11, 1; mov.b64 {$h16,$h17}, $h10; mov.b64 {$h18,$h19}, $h11;
	mul.wide.u32 $h20, $h17, $h19; mul.wide.u32 $h21, $h16, $h18;
	mul.wide.u32 $h22, $h16, $h19; mul.wide.u32 $h8, $h17, $h18; add.u64 $h22, $h22, $h8;
	shl.b64 $h8, $h22, 32; add.u64 $h21, $h21, $h8; setp.lt.u64 $h9, $h21, $h8; @$h9 add.u64 $h20, $h20, 1;
	shr.u64 $h8, $h22, 32; add.u64 $h20, $h20, $h8;
	// Their exponents in $h13 and $h15, and the addend in $h22:$h23.
	add.s32 $h13, $h13, $h14; sub.s32 $h13, $h13, 1022; xor.b32 $h24, $h1, $h3;
	shr.u64 $h22, $h12, 2; mov.u64 $h23, 0; setp.eq.u64 $h9, $h12, 0; @$h9 mov.u32 $h15, -9999;
	// Put the term with the larger exponent first, with its sign in $h24.
	xor.b32 $h25, $h24, $h5; setp.lt.s32 $h9, $h13, $h15; @$h9 mov.u32 $h24, $h5;
	@$h9 mov.u64 $h8, $h20; @$h9 mov.u64 $h20, $h22; @$h9 mov.u64 $h22, $h8; @$h9 mov.u64 $h23, $h21; @$h9 mov.u64 $h21, 0;
	sub.s32 $h26, $h13, $h15; abs.s32 $h26, $h26; min.u32 $h26, $h26, 127; max.s32 $h13, $h13, $h15;
	%s
	// Add in two's complement, then take the magnitude.
	setp.lt.s32 $h9, $h25, 0; @$h9 not.b64 $h22, $h22; @$h9 sub.u64 $h23, 0, $h23; @$h9 setp.eq.u64 $h9, $h23, 0; @$h9 add.u64 $h22, $h22, 1;
	add.u64 $h20, $h20, $h22; add.u64 $h21, $h21, $h23; setp.lt.u64 $h9, $h21, $h23; @$h9 add.u64 $h20, $h20, 1;
	setp.lt.s64 $h9, $h20, 0; @$h9 not.b32 $h24, $h24;
	@$h9 not.b64 $h20, $h20; @$h9 sub.u64 $h21, 0, $h21; @$h9 setp.eq.u64 $h9, $h21, 0; @$h9 add.u64 $h20, $h20, 1;
	or.b64 $h8, $h20, $h21; setp.eq.u64 $h9, $h8, 0; @$h9 mov.u32 $h0, 0; @$h9 mov.u32 $h1, 0; @$h9 bra l_done@;
	// Normalise; a denormal result then shifts back.
	setp.eq.u64 $h9, $h20, 0; @$h9 mov.u64 $h20, $h21; @$h9 mov.u64 $h21, 0; @$h9 sub.s32 $h13, $h13, 64;
	clz.b64 $h26, $h20; shl.b64 $h20, $h20, $h26; sub.u64 $h8, 64, $h26; shr.u64 $h8, $h21, $h8; or.b64 $h20, $h20, $h8;
	shl.b64 $h21, $h21, $h26; sub.s32 $h13, $h13, $h26; add.s32 $h13, $h13, 2;
	sub.s32 $h26, 1, $h13; max.s32 $h26, $h26, 0; min.s32 $h26, $h26, 127; max.s32 $h13, $h13, 1;
	%s
	setp.ne.u64 $h9, $h21, 0; @$h9 or.b64 $h20, $h20, 1;
	// Past the largest exponent, round what is just below infinity.
	setp.gt.s32 $h9, $h13, 2046; @$h9 mov.u32 $h13, 2046; @$h9 mov.u64 $h20, -1;
	and.b64 $h21, $h20, 0x7ff; shr.u64 $h20, $h20, 11;
	and.b64 $h22, $h20, 1; add.u64 $h22, $h22, 0x3ff;
	setp.ne.u32 $h9, $h6, 0; @$h9 mov.u64 $h22, 0;
	setp.ge.u32 $h9, $h6, 2; @$h9 setp.ge.s32 $h9, $h24, 0; @$h9 mov.u64 $h22, 0x7ff;
	add.u64 $h21, $h21, $h22; shr.u64 $h21, $h21, 11; add.u64 $h20, $h20, $h21;
	sub.s32 $h13, $h13, 1; shl.b64 $h13, $h13, 52; add.u64 $h20, $h20, $h13;
	mov.b64 {$h0,$h1}, $h20; and.b32 $h24, $h24, 0x80000000; or.b32 $h1, $h1, $h24;
	l_done@: xor.b32 $h1, $h1, $h7;`,
		unpackDouble("$h0", "$h1", "$h10", "$h13"), unpackDouble("$h2", "$h3", "$h11", "$h14"), unpackDouble("$h4", "$h5", "$h12", "$h15"),
		shiftRightSticky("$h22", "$h23", "$h26"), shiftRightSticky("$h20", "$h21", "$h26"))}
})

// AddDouble computes x+y. The simulator can round only to nearest and toward zero.
func (b *Builder) AddDouble(dst, x, y Value, mode Rounding) {
	if mode >= Down {
		b.FusedDouble(dst, x, b.Double(1), y, mode)
	} else {
		b.Op([...]string{"add.ff64", "add.rz.ff64"}[mode], dst, x, y)
	}
}

// MultiplyDouble computes x*y.
func (b *Builder) MultiplyDouble(dst, x, y Value, mode Rounding) {
	// Each direction has its own zero that leaves the sign of a zero product alone.
	switch mode {
	case Down:
		b.FusedDouble(dst, x, y, b.Double(0), mode)
	case Up:
		b.FusedDouble(dst, x, y, b.Double(0).Neg(), mode)
	default:
		b.Op([...]string{"mul.ff64", "mul.rz.ff64"}[mode], dst, x, y)
	}
}
