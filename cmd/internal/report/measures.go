package report

// What is added up for each SASS instruction.

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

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
