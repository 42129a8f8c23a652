package modern

import (
	"sync"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

func logicRules() []rule {
	return lower.Join(
		variants("LOP3 ULOP3", lower.Row{Mods: "!LUT", Forms: "ru x x x i p~; p ru x x x i p~", PTXPlus: "the fewest of and, or, xor, andn, orn and not"}, logicOnWords),
		variants("PLOP3 UPLOP3", lower.Row{Mods: "!LUT", Forms: "p p pru~. pru~. pru~. i i", PTXPlus: "as LOP3"}, logicOnPredicates),
	)
}

// truthTable is a function of three inputs, given by its value on inputTables.
type truthTable uint8

var inputTables = [3]truthTable{0xf0, 0xcc, 0xaa}

// given returns the function with input i replaced by its value under replace.
func (t truthTable) given(i int, replace func(bit bool) bool) (result truthTable) {
	weight := 4 >> i
	for row := range 8 {
		from := row &^ weight
		if replace(row&weight != 0) {
			from |= weight
		}
		result |= t >> from & 1 << row
	}
	return result
}

// formula is the last step of the cheapest way to compute a function.
type formula struct {
	name        string
	left, right truthTable
	cost        int
}

// formulas relaxes costs until each of the 256 functions has its cheapest tree.
var formulas = sync.OnceValue(func() *[256]formula {
	const unknown = 99
	var best [256]formula
	for t := range best {
		best[t].cost = unknown
	}
	for _, t := range append(inputTables[:], 0, 0xff) {
		best[t].cost = 0
	}
	for improved := true; improved; {
		improved = false
		for pair := range 1 << 16 {
			x, y := truthTable(pair>>8), truthTable(pair)
			cost := best[x].cost + best[y].cost + 1
			if cost >= unknown {
				continue
			}
			for i, t := range [...]truthTable{x & y, x | y, x ^ y, x &^ y, x | ^y} {
				if cost < best[t].cost {
					best[t], improved = formula{[...]string{"and.b32", "or.b32", "xor.b32", "andn.b32", "orn.b32"}[i], x, y, cost}, true
				}
			}
		}
	}
	return &best
})

// evaluate computes a function of three words into dst.
func (c *context) evaluate(dst value, t truthTable, inputs [3]value) {
	for i, input := range inputs {
		switch {
		case input.IsZero() || input == lower.Imm(-1):
			t = t.given(i, func(bool) bool { return !input.IsZero() })
		case input.IsImm():
			// The complement of a number is free.
			if flipped := t.given(i, func(bit bool) bool { return !bit }); formulas()[flipped].cost < formulas()[t].cost {
				t, inputs[i] = flipped, lower.Imm(^input.Bits())
			}
		}
	}
	if f := formulas()[t]; f.cost == 0 {
		c.Op("or.b32", dst, c.subformula(t, &inputs), zero)
	} else {
		c.Op(f.name, dst, c.subformula(f.left, &inputs), c.subformula(f.right, &inputs))
	}
}

func (c *context) subformula(t truthTable, inputs *[3]value) value {
	for i, table := range inputTables {
		if t == table {
			return inputs[i]
		}
	}
	if t == 0 || t == 0xff {
		return lower.Imm(int(int8(t)))
	}
	f := formulas()[t]
	return c.Calc(f.name, c.subformula(f.left, inputs), c.subformula(f.right, inputs))
}

// logicOnWords can also tell whether its result is not zero, which is what the flags hold.
func logicOnWords(c *context) {
	i := len(c.in.Args) - 6
	t, inputs := truthTable(c.arg(i+4).Imm), [3]value{c.raw(i + 1), c.raw(i + 2), c.raw(i + 3)}
	if i == 0 {
		c.evaluate(c.dst(0), t, inputs)
		return
	}
	c.setPredicate(c.predicate(0), func(dst value) {
		if other := c.predicate(6); other.isFalse() {
			c.evaluate(c.dst(1).WithFlags(dst, "|"), t, inputs)
		} else {
			flags := c.Temp()
			c.evaluate(c.dst(1).WithFlags(flags, "|"), t, inputs)
			c.merge(dst, flags, "OR", other)
		}
	})
}

// predicateOrSign reads a predicate, or a register's sign as in R4.SIGN.
func (c *context) predicateOrSign(i int) predicate {
	o := c.arg(i)
	if isPredicate(o) != (o.Text == "") || o.Text != "" && o.Text != ".SIGN" {
		c.Refusef("expected a predicate or a register's .SIGN")
	}
	if isPredicate(o) {
		return c.predicate(i)
	}
	return predicate{reg: c.Calc("shr.u32", c.raw(i), lower.Imm(31)), negated: !o.Is(instlist.Inverted)}
}

// logicOnPredicates works on the last bit of the $p form, in which 0 is true.
func logicOnPredicates(c *context) {
	var inputs [3]value
	tables := [2]truthTable{^truthTable(c.arg(5).Imm), ^truthTable(c.arg(6).Imm)}
	for i := range inputs {
		p := c.predicateOrSign(2 + i)
		if inputs[i] = p.reg; p.constant {
			inputs[i] = trueBits
		}
		for j := range tables {
			tables[j] = tables[j].given(i, func(bit bool) bool { return bit == p.negated })
		}
	}
	second := c.Temp()
	if !c.predicate(1).constant {
		c.evaluate(second, tables[1], inputs)
	}
	c.setPredicate(c.predicate(0), func(dst value) { c.evaluate(dst, tables[0], inputs) })
	if !c.predicate(1).constant {
		c.setPredicate(c.predicate(1), func(dst value) { c.Op("mov.u32", dst, second) })
	}
}
