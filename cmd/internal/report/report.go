// Package report turns the simulator's counters into figures about kernels, SASS and source lines.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/ianlancetaylor/demangle"

	"cuobjdump_to_ptxplus/cmd/launch"
	"cuobjdump_to_ptxplus/lexer/source"
)

// Kernel is the totals of a kernel's launches. Instructions are counted per thread.
type Kernel struct {
	Name      string `json:"name"`
	Demangled string `json:"demangled"`
	Launches  int    `json:"launches"`
	Cycles    int64  `json:"cycles"`
	// SASS and PTXPlus include threads that fail a guard. Both are 0 for a run of PTX.
	SASS    int64 `json:"sass_instructions"`
	PTXPlus int64 `json:"ptxplus_instructions"`
	// Simulated is the simulator's gpu_sim_insn, which leaves those threads out.
	Simulated int64   `json:"gpu_sim_insn"`
	IPC       float64 `json:"ipc"`
	Distorted bool    `json:"timing_distorted"`
}

// Summary is one timed run.
type Summary struct {
	Mode    string    `json:"mode"`
	Arch    string    `json:"arch"`
	Kernels []*Kernel `json:"kernels"`
	// Issued is the sum of the simulator's counts for every line, in either mode.
	Issued int64 `json:"line_instructions"`
	lines  []launch.LineCounters
}

// New adds up a run's counters.
func New(code *launch.Code, counters *launch.Counters) *Summary {
	s := &Summary{Mode: "sass", Arch: code.Arch.String(), Kernels: []*Kernel{}, lines: counters.Lines}
	byName := map[string]*Kernel{}
	for _, l := range counters.Launches {
		k := byName[l.Kernel]
		if k == nil {
			k = &Kernel{Name: l.Kernel, Demangled: readable(l.Kernel)}
			byName[l.Kernel], s.Kernels = k, append(s.Kernels, k)
		}
		k.Launches++
		k.Cycles += l.Cycles
		k.Simulated += l.Instructions
	}
	for _, l := range counters.Lines {
		s.Issued += l.Executed
		if k := byName[l.Kernel]; k != nil {
			if k.PTXPlus += l.Executed; l.Lead {
				k.SASS += l.Executed
			}
		}
	}
	if code.IsPTX {
		s.Mode = "ptx"
	}
	for _, k := range s.Kernels {
		executed := k.SASS
		if code.IsPTX {
			executed = k.Simulated
		}
		// What ran counts here: a routine on a path not taken distorts nothing.
		k.IPC, k.Distorted = float64(executed)/float64(max(k.Cycles, 1)), k.PTXPlus > 2*k.SASS
	}
	return s
}

// readable demangles a name, without the suffix that tells modules apart.
func readable(name string) string {
	mangled, _, _ := strings.Cut(name, "$")
	if text, err := demangle.ToString(mangled); err == nil {
		return text
	}
	return name
}

// short is readable without parameters.
func short(name string) string {
	mangled, _, _ := strings.Cut(name, "$")
	if text, err := demangle.ToString(mangled, demangle.NoParams); err == nil {
		return text
	}
	return name
}

func clip(text string) string {
	const width = 70
	if runes := []rune(source.Printable(text)); len(runes) > width {
		return string(runes[:width-3]) + "..."
	}
	return source.Printable(text)
}

// PrintKernels writes the table that ends a timed run.
func (s *Summary) PrintKernels(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	defer table.Flush()
	if s.Mode == "ptx" {
		fmt.Fprintln(table, "launches\tcycles\tPTX\tIPC\t  kernel")
	} else {
		fmt.Fprintln(table, "launches\tcycles\tSASS\tPTXPlus\tIPC\t  kernel")
	}
	for _, k := range s.Kernels {
		counts, note := fmt.Sprintf("%d\t%d", k.SASS, k.PTXPlus), ""
		if s.Mode == "ptx" {
			counts = fmt.Sprint(k.Simulated)
		} else if k.Distorted {
			note = "  (timing is not representative)"
		}
		fmt.Fprintf(table, "%d\t%d\t%s\t%.2f\t  %s%s\n", k.Launches, k.Cycles, counts, k.IPC, clip(short(k.Name)), note)
	}
}

// WriteJSON writes the figures of the table.
func (s *Summary) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(s)
}
