package modern

import (
	"strings"

	"cuobjdump_to_ptxplus/emit/internal/lower"
	"cuobjdump_to_ptxplus/instlist"
)

const (
	sizes = "U8|S8|U16|S16|32|64|128"
	// Scopes, orderings and eviction hints change no result in a simulator with one coherent memory.
	scopes   = " STRONG|CONSTANT|MMIO CTA|SM|GPU|SYS"
	eviction = " EF|EL|LU|EU|NA"
	prefetch = " LTC64B|LTC128B|LTC256B"
)

func memoryRules() []rule {
	return lower.Join(
		variants("LDG", lower.Row{Mods: sizes + " E U PRIVATE" + scopes + eviction + prefetch, Forms: "r m", PTXPlus: "ld.global, or mov from g[] for 8 and 16 bytes"}, load(global)),
		variants("STG", lower.Row{Mods: sizes + " E PRIVATE" + scopes + eviction, Forms: "m r", PTXPlus: "st.global, or mov to g[]"}, store(global)),
		variants("LDS", lower.Row{Mods: sizes + " U", Forms: "r m", PTXPlus: "ld.shared, or mov from s[]"}, load(shared)),
		variants("STS", lower.Row{Mods: sizes, Forms: "m r", PTXPlus: "st.shared, or mov to s[]"}, store(shared)),
		variants("LDL", lower.Row{Mods: sizes + eviction, Forms: "r m", PTXPlus: "mov from l[]"}, load(local)),
		variants("STL", lower.Row{Mods: sizes + eviction, Forms: "m r", PTXPlus: "mov to l[]"}, store(local)),
		variants("LD", lower.Row{Mods: sizes + " E" + scopes + eviction + prefetch, Forms: "r m", PTXPlus: "ld"}, load(generic)),
		variants("ST", lower.Row{Mods: sizes + " E" + scopes + eviction, Forms: "m r", PTXPlus: "st"}, store(generic)),
		variants("LDC ULDC", lower.Row{Mods: sizes, Forms: "ru c", PTXPlus: "ld.param, or mov from the bank"}, loadConstant),
		variants("LDGSTS", lower.Row{From: 80, Mods: sizes + " E BYPASS ZFILL" + scopes + prefetch, Forms: "m m; m m p~", PTXPlus: "a load and a store",
			Limits: "The copy is not asynchronous: the warp waits for the load."}, copyToShared),
		variants("QSPC", lower.Row{Mods: "E !G|S|L|D", Forms: "p r m; r m", PTXPlus: "a range test of the address", Limits: "Without clusters, distributed shared memory is the block's own."}, querySpace),
		variants("MEMBAR", lower.Row{Mods: "!SC|ALL !CTA|GPU|SYS|VC", PTXPlus: "membar, skipped in functional mode"}, fence),
		variants("CCTL", lower.Row{Mods: "E !IVALL|PF1|PF2", Forms: "; m", PTXPlus: "nop", Limits: "No cache is invalidated or filled."}, nothing),
	)
}

// space is a memory space, with its modifier for ld and st and its prefix as an operand.
type space struct{ modifier, prefix string }

var (
	global   = space{".global", "g"}
	shared   = space{".shared", "s"}
	local    = space{".local", "l"}
	constant = space{modifier: ".const"}
	generic  = space{}
)

// address returns memory operand i. Only the low word of a 64-bit address counts.
func (c *context) address(i int, in space) value {
	o := c.arg(i)
	if o.Is(instlist.PostIncrement) {
		c.Refusef("there is no post-increment")
	}
	base, offset := zero, zero
	if o.Reg.File != instlist.NoFile {
		base = c.regOf(o.Reg, 0)
	}
	if o.Offset.File != instlist.NoFile {
		offset = c.regOf(o.Offset, 0)
	}
	if in == generic && c.list.Arch >= 90 {
		base, offset = c.genericAddress(o, base, offset)
	}
	switch {
	case base.IsZero():
		base = offset
	case o.Scale != 0:
		base = c.Calc("mad.lo.u32", base, lower.Imm(int(o.Scale)), offset)
	case !offset.IsZero():
		base = c.Calc("add.u32", base, offset)
	}
	return lower.Mem("", base, o.Imm)
}

// genericAddress adds in the high words. sm_90 points into shared memory by
// setting the high word to SR_SWINHI, which here is the window's whole address.
func (c *context) genericAddress(o *instlist.Operand, base, offset value) (value, value) {
	if !base.IsZero() && !o.Is(instlist.NarrowBase) {
		base = c.Calc("add.u32", base, c.regOf(o.Reg, 1))
	}
	if !offset.IsZero() {
		offset = c.Calc("add.u32", offset, c.regOf(o.Offset, 1))
	}
	return base, offset
}

// accessSize returns the type in the first modifier group, and how many registers it fills.
func (c *context) accessSize() (kind lower.IntType, words int) {
	switch size := c.mods[0]; size {
	case "", "32":
		return lower.IntType{Bits: 32}, 1
	case "64":
		return lower.IntType{Bits: 32}, 2
	case "128":
		return lower.IntType{Bits: 32}, 4
	default:
		return lower.ParseInt(size), 1
	}
}

// transfer returns the instruction that moves registers to or from memory, and its operand.
// ld.v2 and ld.v4 would count as 4 bytes in the timing model, so mov is used where it can be.
func (c *context) transfer(verb string, in space, at value, kind lower.IntType, words int) (string, value) {
	cache := ""
	if verb == "ld" && (c.in.Has("STRONG") && !c.in.Has("CTA") && !c.in.Has("SM") || c.in.Has("BYPASS")) && in != shared {
		cache = ".cg"
	}
	// The timing model aborts on a mov from global or local memory that names no cache policy.
	policy := cache
	if in == local || in == generic {
		// It also aborts if the first lane fails the guard of a local access, or every lane that of a generic one.
		c.BranchOver()
	}
	if policy == "" && (in == global || in == local) {
		policy = map[string]string{"ld": ".ca", "st": ".wb"}[verb]
	}
	switch {
	case in == generic:
		return verb + cache + [...]string{1: "", 2: ".v2", 4: ".v4"}[words] + kind.String(), at
	case words > 1:
		return "mov" + policy + [...]string{2: ".bb64", 4: ".bb128"}[words], at.InSpace(in.prefix)
	case in == local:
		// ld.local would add the simulator's own stack pointer, which callp moves.
		return "mov" + policy + kind.String(), at.InSpace(in.prefix)
	}
	return verb + in.modifier + cache + kind.String(), at
}

// extendByte follows a signed byte load, which the simulator extends with zeros.
func (c *context) extendByte(dst value, kind lower.IntType) {
	if kind == (lower.IntType{Bits: 8, Signed: true}) {
		c.Op("cvt.s32.s8", dst, dst)
	}
}

func load(in space) func(*context) {
	return func(c *context) {
		kind, words := c.accessSize()
		name, at := c.transfer("ld", in, c.address(1, in), kind, words)
		c.Access(name, c.dstWords(0, words), at)
		c.extendByte(c.dst(0), kind)
	}
}

func store(in space) func(*context) {
	return func(c *context) {
		kind, words := c.accessSize()
		name, at := c.transfer("st", in, c.address(0, in), kind, words)
		data := c.words(1, words)
		if in == generic && words > 1 {
			c.RequireWritten(data)
		}
		c.Op(name, at, data)
	}
}

func loadConstant(c *context) {
	o := c.arg(1)
	kind, words := c.accessSize()
	dst, at := c.dstWords(0, words), c.address(1, constant)
	direct := at.Base().IsZero()
	offset, isParam := c.paramOffset(int(o.Imm))
	vector := [...]string{1: "", 2: ".v2", 4: ".v4"}[words]
	switch {
	// The timing model aborts on an ld.param whose guard no lane passes.
	case o.Bank == 0 && isParam && direct && c.in.Guard.Reg.File == instlist.NoFile:
		c.Op("ld.param"+vector+kind.String(), dst, c.paramAt(offset))
	case o.Bank == 0 && !direct && c.kernel.ParamBase != 0:
		// Only the parameters are ever indexed, and the simulator has them from address 0.
		c.BranchOver()
		c.Op("ld.param"+vector+kind.String(), dst, at.Plus(-c.kernel.ParamBase))
	case o.Bank == 0 || direct && o.Bank == addressBank:
		c.loadKnown(dst, kind, words)
		return
	default:
		if bank := c.bank(int(o.Bank)); bank != nil {
			c.Op("mov"+[...]string{1: kind.String(), 2: ".bb64", 4: ".bb128"}[words], dst, at.InSpace(c.sectionName(bank.Section)))
		}
	}
	c.extendByte(dst, kind)
}

// loadKnown is LDC of words that are not in the simulator's memory.
func (c *context) loadKnown(dst value, kind lower.IntType, words int) {
	o := c.arg(1)
	if kind.Bits < 32 {
		c.Op("bfe"+lower.IntType{Bits: 32, Signed: kind.Signed}.String(), dst, c.constantWord(int(o.Bank), int(o.Imm&^3)), lower.Imm(o.Imm&3*8), lower.Imm(kind.Bits))
		return
	}
	for n := range words {
		c.Op("mov.u32", c.dstWord(0, n), c.constantWord(int(o.Bank), int(o.Imm)+4*n))
	}
}

// copyToShared stores zeros where its predicate is false. With ZFILL, the low
// bits of the source address count the bytes at the end that are zeros too.
func copyToShared(c *context) {
	kind, words := c.accessSize()
	data, from, to := c.Temp(), c.address(1, global), c.address(0, shared)
	if words > 1 {
		data = c.TempVector(words)
	}
	var spare value
	if c.in.Has("ZFILL") {
		whole := c.Calc("add.u32", from.Base(), lower.Imm(from.Bits()))
		spare = c.Calc("and.b32", whole, lower.Imm(4*words-1))
		from = lower.Mem("", c.Calc("sub.u32", whole, spare), 0)
	}
	guard := lower.Guard{}
	if len(c.in.Args) == 3 && !c.predicate(2).isTrue() {
		p := c.predicate(2)
		if guard = (lower.Guard{Reg: p.reg, Negated: p.negated}); p.constant {
			guard = lower.If(c.boolean(p))
		}
		c.Op([...]string{1: "mov.u32", 2: "mov.bb64", 4: "mov.bb128"}[words], data, c.zeros(words))
	}
	name, at := c.transfer("ld", global, from, kind, words)
	c.AccessIf(guard, name, data, at)
	for n := 0; n < words && !spare.IsNone(); n++ {
		excess := c.Calc("max.s32", c.Calc("mad.lo.u32", spare, lower.Imm(8), lower.Imm(32*(n+1-words))), zero)
		c.Op("and.b32", data.Part(n), data.Part(n), c.Calc("shr.u32", lower.Imm(-1), excess))
	}
	name, at = c.transfer("st", shared, to, kind, words)
	c.Op(name, at, data)
}

// fence runs only in timing mode, where the clock moves. Functional mode needs
// none, and takes membar for a barrier, which lets the other warps past theirs.
func fence(c *context) {
	done := c.LocalLabel("fenced")
	c.DoIf(lower.If(c.Calc("setp.eq.u32", lower.Word("%clock"), zero)), "bra", done)
	c.Do(map[string]string{"CTA": "membar.cta", "GPU": "membar.gl", "VC": "membar.gl", "SYS": "membar.sys"}[c.mods[1]])
	c.Label(done)
}

func (c *context) zeros(words int) value {
	if words == 1 {
		return zero
	}
	return lower.Vector([]value{zero, zero, zero, zero}[:words]...)
}

// The simulator's generic address space: static data, local windows, shared windows, the heap.
const (
	sharedWindows = 0xbf88_0000
	heapStart     = 0xc000_0000
)

func querySpace(c *context) {
	last := len(c.in.Args) - 1
	at := c.address(last, generic)
	low, high, name := dataEnd, heapStart, "setp.lt.u32"
	switch strings.ToLower(c.mods[1]) {
	case "g":
		name = "setp.ge.u32"
	case "s", "d":
		low = sharedWindows
	default:
		high = sharedWindows
	}
	inside := c.Calc(name, c.Calc("add.u32", at.Base(), lower.Imm(at.Bits()-uint32(low))), lower.Imm(high-low))
	c.Op("selp.u32", c.dst(last-1), lower.Imm(-1), zero, inside)
	if last == 2 {
		c.setPredicate(c.predicate(0), func(dst value) { c.Op("mov.u32", dst, inside) })
	}
}
