package compiler

import "strings"

// The operations that combine a value with memory, as SASS and as PTXPlus spell them.
const (
	reductions         = "ADD MIN MAX INC DEC AND OR XOR"
	reductionSpellings = ".{add,min,max,inc,dec,and,or,xor}"
)

var atomicSpellings = []spelling{
	{"atom{,.global,.shared}.{add,min,max,inc,dec,and,or,xor,exch}.{u32,s32,u64,s64}", 3},
	{"atom{,.global,.shared}.{add,min,max}.{f32,ftz.f32,f64,f16x2,bf16x2}", 3},
	{"atom.if.{add,min,max,inc,dec,and,or,xor,exch}.{u32,s32,u64,s64}", 4},
	{"atom.if.{add,min,max}.{f32,ftz.f32,f64,f16x2,bf16x2}", 4},
	{"atom{,.global}.{add,min,max}.{v2,v4}.{ftz.f32,f16x2,bf16x2}", 3},
	{"atom{,.global,.shared}.exch.b128", 3},
	{"atom{,.global,.shared}.cas.{u32,s32,u64,s64,b128}", 4},
	{"red.{add,min,max}.{v2,v4}.{ftz.f32,f16x2,bf16x2}", 2},
	{"red{,.global}" + reductionSpellings + ".{u32,s32,u64,s64}", 2},
	{"red{,.global}.{add,min,max}.{f32,ftz.f32,f64,f16x2,bf16x2}", 2},
}

// wideAtomicTypes are those of sm_90 and later that are not one number.
var wideAtomicTypes = map[string]struct {
	suffix string
	words  int
}{
	"128":   {".b128", 4},
	"F32x2": {".v2.ftz.f32", 2}, "F32x4": {".v4.ftz.f32", 4},
	"F16x4": {".v2.f16x2", 2}, "F16x8": {".v4.f16x2", 4},
	"BF16x4": {".v2.bf16x2", 2}, "BF16x8": {".v4.bf16x2", 4},
}

func atomicWidth(c *context) int {
	if wide, found := wideAtomicTypes[c.mod("type")]; found {
		return wide.words
	}
	return typeWidth(c)
}

func atomicRules() []rule {
	const types = "32 U32 S32 64 U64 S64 128 F32 F32x2 F32x4 F64 F16x2 F16x4 F16x8 BF16x2 BF16x4 BF16x8"
	groups := func(operations string) mods {
		return mods{
			oneOf("operation", operations), maybe("type", types),
			flag("E"), flag("FTZ"), flag("RN"), flag("SPIN"), flag("PRIVATE"), ordering, scope, eviction,
		}
	}
	operand := func(name string) role { return src(name).only(register).words(atomicWidth) }
	done, old := dstPredicate("done").optional(), dst("d").words(atomicWidth)
	var all []rule
	for _, in := range []struct {
		op, space string
	}{{"ATOMG", globalSpace}, {"ATOM", genericSpace}, {"ATOMS", sharedSpace}} {
		all = append(all, rule{
			ops: in.op, from: maxwell, mods: groups(reductions + " EXCH"),
			operands: roles{done, old, addressRole, operand("b")},
			unit:     memoryUnit, ptxplus: "atom" + in.space, lower: atomic(in.space),
		}, rule{
			ops: in.op, from: maxwell, mods: groups("CAS CAST"),
			operands: roles{done, old.optional(), addressRole, operand("b"), operand("c")},
			unit:     memoryUnit, ptxplus: "atom" + in.space + ".cas", lower: compareAndSwap(in.space),
		})
	}
	return append(all, rule{
		ops: "RED REDG", from: maxwell, mods: groups(reductions), operands: roles{addressRole, operand("b")},
		unit: memoryUnit, ptxplus: "red",
		lower: func(c *context) { c.emit("red"+c.atomicOperation(), c.address("address", genericSpace), c.get("b")) },
	}, rule{
		ops: "ATOMS", from: 80, mods: mods{always("POPC"), always("INC"), always("32")},
		operands: roles{dst("d"), addressRole},
		unit:     memoryUnit, ptxplus: "atom.shared.add",
		lower: func(c *context) { c.emit("atom.shared.add.u32", c.out("d"), c.address("address", sharedSpace), one) },
	})
}

func (c *context) atomicType() string {
	kind := c.mod("type")
	if wide, found := wideAtomicTypes[kind]; found {
		return wide.suffix
	}
	switch {
	case kind == "":
		return ".u32"
	case kind == "32" || kind == "64":
		return ".u" + kind
	case kind == "F32" && c.has("FTZ"):
		return ".ftz.f32"
	default:
		return dotted(kind)
	}
}

func (c *context) atomicOperation() string {
	return dotted(strings.Replace(c.mod("operation"), "CAST", "CAS", 1)) + c.atomicType()
}

// reportDone sets the predicate which tells that the operation exists for the address's space.
func (c *context) reportDone() {
	if !c.out("done").discarded() {
		c.move(c.out("done"), one)
	}
}

func atomic(space string) func(*context) {
	return func(c *context) {
		if space == genericSpace && !c.out("done").discarded() {
			c.tryAtomic()
			return
		}
		c.emit("atom"+space+c.atomicOperation(), c.out("d"), c.address("address", space), c.get("b"))
		c.reportDone()
	}
}

// tryAtomic is a generic atomic whose predicate is read. It skips the lanes whose space lacks the operation, and nvcc's
// code then emulates it for them. Of the operations that nvcc tries in this way, local memory has none, and shared
// memory only the exchange.
func (c *context) tryAtomic() {
	address := c.address("address", genericSpace)
	var able value
	if c.has("EXCH") {
		able = c.calc("isspacep.local", address).not()
	} else {
		able = c.calc("isspacep.global", address)
	}
	c.emit("atom.if"+c.atomicOperation(), c.out("d"), address, c.get("b"), able)
	c.move(c.out("done"), able)
}

func compareAndSwap(space string) func(*context) {
	return func(c *context) {
		mnemonic, address, expected := "atom"+space+c.atomicOperation(), c.address("address", space), c.get("b")
		if c.has("CAS") {
			c.emit(mnemonic, c.out("d"), address, expected, c.get("c"))
			c.reportDone()
			return
		}
		if atomicWidth(c) > 2 {
			c.refusef("CAST has a translation only up to 64 bits")
		}
		// CAST only tells whether the swap happened: in its register, or else in its predicate.
		old := c.calcInto(c.temps(typeWidth(c)), mnemonic, []value{address, expected, c.get("c")})
		if c.arg("d") == nil {
			c.emit("setp.eq.u64", c.out("done"), old, expected)
			return
		}
		c.emit("setp.eq.u64", c.out("d"), old, expected)
		c.reportDone()
	}
}
