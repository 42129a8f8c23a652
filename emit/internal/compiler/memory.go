package compiler

import "cuobjdump_to_ptxplus/instlist"

var memorySpellings = []spelling{
	{"ld{,.global,.shared,.local}{,.cg,.nc,.cs}.{u8,s8,u16,s16,b32,b64,b128}", 2},
	{"ld.const.{u8,s8,u16,s16,b32,b64,b128}", 3},
	{"st{,.global,.shared,.local}{,.cg,.cs}.{u8,s8,u16,s16,b32,b64,b128}", 2},
	{"ld.global{,.cg,.nc,.cs}.b256", 3},
	{"st.global{,.cg,.cs}.b256", 3},
	{"cp.async{,.cg}.{b32,b64,b128}", 3},
	{"cp.async.commit_group", 0},
	{"isspacep.{global,shared,local}", 2},
	{"prefetch{,.cg}", 1},
	{"membar.{cta,gl,sys}", 0},
	{"invalidate", 0},
}

// A space is spelled as its modifier.
const (
	globalSpace  = ".global"
	sharedSpace  = ".shared"
	localSpace   = ".local"
	genericSpace = ""
)

var (
	accessSize = maybe("size", "U8 S8 U16 S16 32 64 128")
	// With one coherent memory, these change only which caches a request passes.
	ordering = maybe("ordering", "STRONG CONSTANT MMIO WEAK")
	scope    = maybe("scope", "CTA SM GPU SYS")
	eviction = maybe("eviction", "EF EL LU EU NA EN")
	prefetch = maybe("prefetch", "LTC64B LTC128B LTC256B")
	// cacheOperator is Maxwell's spelling of those.
	cacheOperator = maybe("cache", "CA CG CI CS CV WB WT")

	addressRole = src("address").only(memory)
	// windowRole is Maxwell's hint that an address is a global one. It is ignored, since the address tells as much.
	windowRole = srcPredicate("window").optional()
)

func accessWidth(c *context) int {
	switch c.mod("size") {
	case "64":
		return 2
	case "128":
		return 4
	}
	return 1
}

func memoryRules() []rule {
	cached := mods{
		accessSize, flag("E"), flag("U"), flag("PRIVATE"), ordering, scope, eviction, prefetch, cacheOperator,
	}
	widest := mods{
		always("E"), oneOf("retention", "ENL2 EFL2 ELL2"), always("256"), ordering, scope, eviction, prefetch,
	}
	fourWords := func(*context) int { return 4 }
	half := func(name string) role { return src(name).only(register).words(fourWords) }
	data := src("data").only(register).words(accessWidth)
	loaded := roles{dst("d").words(accessWidth), addressRole}
	stored := roles{addressRole, data}
	access := func(op string, groups mods, operands roles, ptxplus string, lower func(*context)) rule {
		return rule{
			ops: op, from: maxwell, mods: groups, operands: operands, unit: memoryUnit, ptxplus: ptxplus, lower: lower,
		}
	}
	return []rule{
		access("LDG", cached, loaded, "ld.global", load(globalSpace)),
		access("STG", cached, stored, "st.global", store(globalSpace)),
		access("LDS", mods{accessSize, flag("U")}, loaded, "ld.shared", load(sharedSpace)),
		access("STS", mods{accessSize}, stored, "st.shared", store(sharedSpace)),
		access("LDL", mods{accessSize, eviction, cacheOperator}, loaded, "ld.local", load(localSpace)),
		access("STL", mods{accessSize, eviction, cacheOperator}, stored, "st.local", store(localSpace)),
		access("LD", cached, append(loaded, windowRole), "ld", load(genericSpace)),
		access("ST", cached, append(stored, windowRole), "st", store(genericSpace)),
		{
			ops: "LDG", from: blackwell, mods: widest,
			operands: roles{dst("high").words(fourWords), dst("low").words(fourWords), addressRole},
			unit:     memoryUnit, ptxplus: "ld.global",
			lower: func(c *context) {
				c.emit("ld.global"+c.cachePolicy()+".b256", c.out("low"), c.out("high"),
					c.address("address", globalSpace))
			},
		},
		{
			ops: "STG", from: blackwell, mods: widest, operands: roles{addressRole, half("low"), half("high")},
			unit: memoryUnit, ptxplus: "st.global",
			lower: func(c *context) {
				c.emit("st.global"+c.cachePolicy()+".b256", c.address("address", globalSpace), c.get("low"),
					c.get("high"))
			},
		},
		{
			ops: "LDC ULDC LDCU", from: maxwell, mods: mods{accessSize},
			operands: roles{dst("d").words(accessWidth), src("address").only(constant)},
			unit:     constantUnit, ptxplus: "ld.const", lower: loadConstant,
		},
		{
			ops: "LDGSTS", from: 80,
			mods:     mods{accessSize, always("E"), flag("BYPASS"), flag("ZFILL"), ordering, scope, eviction, prefetch},
			operands: roles{src("to").only(memory), addressRole, srcPredicate("read").optional()},
			unit:     memoryUnit, ptxplus: "cp.async", lower: copyToShared,
		},
		{
			ops: "LDGDEPBAR", from: 80, unit: memoryUnit, ptxplus: "cp.async.commit_group",
			lower: func(c *context) { c.emit("cp.async.commit_group") },
		},
		{
			ops: "QSPC", mods: mods{flag("E"), oneOf("space", "G S L D")},
			operands: roles{dstPredicate("p").optional(), dst("d"), addressRole}, unit: memoryUnit, ptxplus: "isspacep",
			lower: querySpace,
		},
		{
			ops: "MEMBAR", from: maxwell,
			mods: mods{
				maybe("kind", "SC ALL"), oneOf("scope", "CTA SM GPU GL VC SYS"),
				maybe("invalidate", "IVALLD IVALLT IVALLTD"),
			},
			unit: memoryUnit, ptxplus: "membar", lower: fence,
		},
		{
			ops: "CCTL CCTLT", from: maxwell, mods: mods{always("IVALL")}, unit: memoryUnit, ptxplus: "invalidate",
			lower: func(c *context) { c.emit("invalidate") },
		},
		{
			ops: "CCTL", from: maxwell, mods: mods{flag("E"), oneOf("level", "PF1 PF2 PML2")},
			operands: roles{addressRole}, unit: memoryUnit, ptxplus: "prefetch",
			lower: func(c *context) {
				c.emit(c.choose("PF1", "prefetch", "prefetch.cg"), c.address("address", genericSpace))
			},
		},
		{
			ops: "CCTL", from: 80, mods: mods{always("E"), oneOf("advice", "RML2 DML2")}, operands: roles{addressRole},
			unit: memoryUnit, ptxplus: "nop", limits: "PTX's discard and applypriority leave L2 as it is.",
			lower: func(c *context) { c.mistimed = true },
		},
	}
}

// address returns a memory operand. With .E, a global or generic one has 64 bits.
func (c *context) address(name, space string) value {
	words := 1
	if c.has("E") && (space == globalSpace || space == genericSpace) {
		words = 2
	}
	o := c.arg(name)
	var terms []value
	if o.Reg.File != instlist.NoFile && !o.Reg.Hardwired() {
		base := c.registers(o.Reg, words, false)
		if o.Is(instlist.NarrowBase) {
			base = base.word(0)
		}
		if o.Scale != 0 {
			base = c.calc("mul.lo.u32", base, imm(int(o.Scale)))
		}
		terms = append(terms, base)
	}
	if o.Offset.File != instlist.NoFile && !o.Offset.Hardwired() {
		terms = append(terms, c.registers(o.Offset, words, false))
	}
	if terms == nil {
		terms = []value{zero}
	}
	v := list(terms...)
	v.isAddress = true
	v.offset = int32(o.Imm)
	v.indexCount = v.count - terms[0].count
	v.count = terms[0].count
	return v
}

// addressSum computes a 64-bit address as a number.
func (c *context) addressSum(address value) value {
	base := value{words: address.words, count: address.count}
	terms := []value{base, imm64(uint64(int64(address.offset)))}
	if address.indexCount > 0 {
		index := value{count: address.indexCount}
		copy(index.words[:], address.words[address.count:])
		terms = append(terms, index)
	}
	sum := c.temps(2)
	c.addAll("add.u64", sum, terms)
	return sum
}

func (c *context) accessType() string {
	switch size := c.mod("size"); size {
	case "":
		return ".b32"
	case "32", "64", "128":
		return ".b" + size
	default:
		return dotted(size)
	}
}

func (c *context) cachePolicy() string {
	coherent := c.has("STRONG") && (c.has("GPU") || c.has("SYS")) || c.has("MMIO")
	switch {
	case coherent || c.has("CG") || c.has("CV") || c.has("WT"):
		return ".cg"
	case c.has("CONSTANT") || c.has("CI"):
		return ".nc"
	case c.has("EF") || c.has("LU") || c.has("CS"):
		return ".cs"
	}
	return ""
}

func load(space string) func(*context) {
	return func(c *context) {
		c.emit("ld"+space+c.cachePolicy()+c.accessType(), c.out("d"), c.address("address", space))
	}
}

func store(space string) func(*context) {
	return func(c *context) {
		c.emit("st"+space+c.cachePolicy()+c.accessType(), c.address("address", space), c.get("data"))
	}
}

// copyToShared reads nothing where its predicate is false. With ZFILL, the low bits of the source address count the
// bytes at the end that are not read. The rest of the copy is zeros.
func copyToShared(c *context) {
	size := 4 * accessWidth(c)
	from, bytes := c.address("address", globalSpace), imm(size)
	if c.has("ZFILL") {
		sum := c.addressSum(from)
		unread := c.calc("and.b32", sum.word(0), imm(size-1))
		bytes = c.calc("sub.u32", bytes, unread)
		from = c.calc64("sub.u64", sum, unread)
		from.isAddress = true
	}
	if read := c.condition("read"); read != one {
		bytes = c.calc("selp.u32", bytes, zero, read)
	}
	c.emit(c.choose("BYPASS", "cp.async.cg", "cp.async")+c.accessType(), c.address("to", sharedSpace), from, bytes)
}

var queriedSpaces = map[string]string{"G": globalSpace, "S": sharedSpace, "L": localSpace, "D": ".cluster"}

func querySpace(c *context) {
	inside := c.calc("isspacep"+queriedSpaces[c.mod("space")], c.address("address", genericSpace))
	if !c.out("d").discarded() {
		c.move(c.out("d"), inside.neg())
	}
	c.move(c.out("p"), inside)
}

func fence(c *context) {
	switch c.mod("scope") {
	case "CTA", "SM":
		c.emit("membar.cta")
	case "SYS":
		c.emit("membar.sys")
	default:
		c.emit("membar.gl")
	}
}
