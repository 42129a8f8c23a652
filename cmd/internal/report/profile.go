package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// measure is one of a profile's sample types.
type measure struct {
	name, unit string
	of         func(*Slot) int64
}

func stall(reason wire.Stall) measure {
	return measure{"stall_" + StallNames[reason], "cycles", func(s *Slot) int64 { return s.Stalls[reason] }}
}

// counts are the measures that need no timing. They come first.
var counts = []measure{
	{"instructions", "count", func(s *Slot) int64 { return s.Threads }},
	{"ptxplus_instructions", "count", func(s *Slot) int64 { return s.Threads * int64(s.Lines) }},
}

// timings start with what pprof shows first.
var timings = []measure{
	{"latency", "cycles", func(s *Slot) int64 { return s.Latency }},
	{"dram_traffic", "bytes", func(s *Slot) int64 { return s.Traffic.DRAMBytes }},
	{"global_transactions", "count", func(s *Slot) int64 { return s.GlobalTransactions }},
	{"bank_conflicts", "count", func(s *Slot) int64 { return s.BankConflicts }},
	{"divergence", "count", func(s *Slot) int64 { return s.Divergences }},
	{"l1_misses", "count", func(s *Slot) int64 { return s.Traffic.L1Misses }},
	{"l2_misses", "count", func(s *Slot) int64 { return s.Traffic.L2Misses }},
	{"stalls", "cycles", func(s *Slot) (all int64) {
		for _, cycles := range s.Stalls {
			all += cycles
		}
		return all
	}},
	stall(wire.StallBarrier),
	stall(wire.StallFence),
	stall(wire.StallMemory),
	stall(wire.StallDependency),
	stall(wire.StallFetch),
	stall(wire.StallUnit),
	stall(wire.StallNotSelected),
}

// measuresOf gives a run's measures, and the index of the one that pprof shows first and that ranks the hottest lines.
func measuresOf(method Method) (measures []measure, main int) {
	if method.Functional {
		return counts, 0
	}
	return slices.Concat(counts, timings), len(counts)
}

// siteKey is a SASS instruction as one kernel runs it.
type siteKey struct {
	kernel, module, function string
	offset                   uint32
}

// site is its totals over all launches, with a value for each measure.
type site struct {
	siteKey
	// mnemonic is the opcode with its modifiers.
	mnemonic string
	frames   []Frame
	values   []int64
}

func (s *Summary) addSlot(kernel, module string, slot Slot) {
	key := siteKey{kernel, module, slot.Function, slot.Offset}
	if s.sites[key] == nil {
		frames := slot.Frames
		if len(frames) == 0 {
			frames = []Frame{{Function: slot.Function}}
		}
		s.sites[key] = &site{key, mnemonic(slot.SASS), frames, make([]int64, len(s.measures))}
	}
	for i, m := range s.measures {
		s.sites[key].values[i] += m.of(&slot)
	}
}

func mnemonic(sass string) string {
	for word := range strings.FieldsSeq(sass) {
		if word[0] != '@' {
			return word
		}
	}
	return ""
}

// profileBuilder gives each function a range of addresses, whose low 32 bits are those that cuobjdump prints.
type profileBuilder struct {
	*profile.Profile
	functions map[Frame]*profile.Function
	mappings  map[string]*profile.Mapping
}

// Profile has a sample for each SASS instruction that was executed.
func (s *Summary) Profile() *profile.Profile {
	b := profileBuilder{
		Profile:   &profile.Profile{DefaultSampleType: s.measures[s.mainMeasure].name},
		functions: map[Frame]*profile.Function{},
		mappings:  map[string]*profile.Mapping{},
	}
	for _, m := range s.measures {
		b.SampleType = append(b.SampleType, &profile.ValueType{Type: m.name, Unit: m.unit})
	}
	inOrder := func(x, y *site) int {
		return cmp.Or(cmp.Compare(x.kernel, y.kernel), cmp.Compare(x.module, y.module),
			cmp.Compare(x.function, y.function), cmp.Compare(x.offset, y.offset))
	}
	for _, site := range slices.SortedFunc(maps.Values(s.sites), inOrder) {
		b.addSample(site)
	}
	return b.Profile
}

func (b *profileBuilder) addSample(s *site) {
	stack := slices.Clone(s.frames)
	if stack[0].File == "" {
		// Without debug information, the address stands in for the line.
		stack[0].File, stack[0].Line = fmt.Sprintf("sass@%#04x", s.offset), 0
	}
	locations := []*profile.Location{b.location(s.function, s.offset, stack)}
	// A device function that was not inlined is shown as called by its kernel.
	if ShortName(stack[len(stack)-1].Function) != ShortName(s.kernel) {
		locations = append(locations, b.location(s.kernel, 0, []Frame{{Function: s.kernel}}))
	}
	opcode, _, _ := strings.Cut(s.mnemonic, ".")
	labels := map[string][]string{"kernel": {ShortName(s.kernel)}, "opcode": {opcode}}
	b.Sample = append(b.Sample, &profile.Sample{Location: locations, Value: slices.Clone(s.values), Label: labels})
}

func (b *profileBuilder) location(code string, offset uint32, stack []Frame) *profile.Location {
	mapping := b.mapping(code)
	location := &profile.Location{ID: uint64(len(b.Location) + 1), Mapping: mapping}
	location.Address = mapping.Start + uint64(offset)
	for _, frame := range stack {
		location.Line = append(location.Line, profile.Line{Function: b.function(frame), Line: int64(frame.Line)})
	}
	b.Location = append(b.Location, location)
	return location
}

func (b *profileBuilder) mapping(code string) *profile.Mapping {
	if b.mappings[code] == nil {
		id := uint64(len(b.Mapping) + 1)
		b.mappings[code] = &profile.Mapping{ID: id, Start: id << 32, Limit: (id + 1) << 32, File: code,
			HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}
		b.Mapping = append(b.Mapping, b.mappings[code])
	}
	return b.mappings[code]
}

func (b *profileBuilder) function(frame Frame) *profile.Function {
	key := Frame{Function: frame.Function, File: frame.File}
	if b.functions[key] == nil {
		b.functions[key] = &profile.Function{ID: uint64(len(b.Function) + 1), Filename: frame.File,
			Name: ShortName(cmp.Or(frame.Function, "[inlined]")), SystemName: frame.Function}
		b.Function = append(b.Function, b.functions[key])
	}
	return b.functions[key]
}

// PrintHotLines writes the source lines, or else the instructions, with the most latency, or that ran most.
func (s *Summary) PrintHotLines(w io.Writer) {
	const shown = 5
	lines := map[string]int64{}
	var total int64
	for _, site := range s.sites {
		frame := site.frames[0]
		where := fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line)
		if frame.File == "" {
			where = fmt.Sprintf("%#04x %s", site.offset, site.mnemonic)
		}
		lines[where+"  "+ShortName(frame.Function)] += site.values[s.mainMeasure]
		total += site.values[s.mainMeasure]
	}
	hottest := slices.SortedFunc(maps.Keys(lines), func(x, y string) int {
		return cmp.Or(cmp.Compare(lines[y], lines[x]), cmp.Compare(x, y))
	})
	name := s.measures[s.mainMeasure].name
	width := len(name) + 2
	fmt.Fprintf(w, "\n%*s  %s\n", width, name, "hottest lines")
	for _, where := range hottest[:min(shown, len(hottest))] {
		fmt.Fprintf(w, "%*s  %s\n", width, share(lines[where], total), clip(where))
	}
}
