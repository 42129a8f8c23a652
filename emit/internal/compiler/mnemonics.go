package compiler

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// Mnemonic is a PTXPlus instruction that the output may hold.
type Mnemonic struct {
	Name     string
	Operands int
}

// spelling is a family of mnemonics. Braces hold alternatives, which may be empty: "fma{,.rz}.{f32,f64}".
type spelling struct {
	pattern  string
	operands int
}

var integerSpellings = []spelling{
	{"mov.{u32,u64}", 2},
	{"{add,sub}.{u16,u32,u64}", 3},
	{"mul.{lo,hi,wide}.{u32,s32}", 3},
	{"mad.lo.u32", 4},
	{"{min,max}.{u16,s16,u32,s32,u64,s64}", 3},
	{"abs.s32", 2},
	{"sad.{u32,s32}", 4},
	{"{and,or,xor}.b32", 3},
	{"shl.{b32,b64}", 3},
	{"shr.{u32,s32,u64,s64}", 3},
	{"{popc,brev,clz}.b32", 2},
	{"cvt.s32.{s8,s16}", 2},
	{"setp.{lt,le,gt,ge,eq,ne}.{u32,s32,u64,s64}", 3},
	{"set.{lt,le,gt,ge,eq,ne}.u32.{u32,s32}", 3},
	{"selp.{u32,u64}", 4},
}

func spellings() []spelling {
	return slices.Concat(
		integerSpellings,
		bitSpellings,
		memorySpellings,
		atomicSpellings,
		warpSpellings,
		controlSpellings,
		barrierSpellings,
		serviceSpellings,
		memoryBarrierSpellings,
		floatSpellings,
		floatComparisonSpellings,
		halfSpellings,
		conversionSpellings,
		packingSpellings,
		matrixSpellings,
		scaledMatrixSpellings,
		warpgroupSpellings,
		bulkCopySpellings,
		clusterSpellings,
		textureSpellings,
		surfaceSpellings,
	)
}

func expand(pattern string) []string {
	before, rest, found := strings.Cut(pattern, "{")
	if !found {
		return []string{pattern}
	}
	choices, after, _ := strings.Cut(rest, "}")
	endings := expand(after)
	var names []string
	for choice := range strings.SplitSeq(choices, ",") {
		for _, ending := range endings {
			names = append(names, before+choice+ending)
		}
	}
	return names
}

var mnemonics = sync.OnceValue(func() map[string]Mnemonic {
	all := map[string]Mnemonic{}
	for _, s := range spellings() {
		for _, name := range expand(s.pattern) {
			all[name] = Mnemonic{name, s.operands}
		}
	}
	return all
})

func isMnemonic(name string) bool {
	_, found := mnemonics()[name]
	return found
}

// Mnemonics lists every mnemonic that a rule may emit, by name.
func Mnemonics() []Mnemonic {
	return slices.SortedFunc(maps.Values(mnemonics()), func(a, b Mnemonic) int {
		return strings.Compare(a.Name, b.Name)
	})
}
