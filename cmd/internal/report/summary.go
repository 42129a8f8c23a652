package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
)

// Mode is which code a run executes.
type Mode string

const (
	SASS Mode = "sass"
	PTX  Mode = "ptx"
)

// Kernel is the totals of a kernel's launches in one process.
type Kernel struct {
	Process   int    `json:"process"`
	Name      string `json:"name"`
	Demangled string `json:"demangled"`
	Launches  int    `json:"launches"`
	Instructions
	*Timing
	StandIn  bool `json:"stand_in,omitempty"`
	CutShort bool `json:"cut_short"`
}

// Method is how a run executes code.
type Method struct {
	Mode Mode `json:"mode"`
	// Functional is set if nothing was timed.
	Functional bool `json:"functional"`
	// Scoreboard is set if the simulator's scoreboard, and not the SASS, decided when instructions issue.
	Scoreboard bool `json:"scoreboard"`
	// Cold is set if each timed launch ran alone, and found the caches empty.
	Cold bool `json:"cold"`
	// Sampled is set if -sample was given.
	Sampled bool `json:"sampled"`
}

// Stats is a run's figures, as -stats writes them.
type Stats struct {
	// Version is this program's.
	Version string `json:"version"`
	Method
	// Arch is the first process's.
	Arch string `json:"arch"`
	// Finished is set once the command has ended by itself, and the simulation has not failed or been cut short.
	Finished bool `json:"finished"`
	// ExitStatus is the command's own, if it has ended by itself.
	ExitStatus int  `json:"exit_status,omitempty"`
	CutShort   bool `json:"cut_short"`
	// Notices are what the user was told that bears on the figures.
	Notices []string `json:"notices"`
	// LineInstructions is all the PTXPlus or PTX that was timed or counted, for each thread.
	LineInstructions int64     `json:"line_instructions"`
	Processes        []Process `json:"processes"`
	Kernels          []Kernel  `json:"kernels"`
	Launches         []Launch  `json:"launches"`
}

// Summary collects a run's launches.
type Summary struct {
	stats Stats
	// kernels gives indexes into stats.Kernels, and namesakes how many of them have one name.
	kernels   map[kernelKey]int
	namesakes map[kernelKey]int
	sites     map[siteKey]*site
	// measures are those of the profile.
	measures    []measure
	mainMeasure int
}

type kernelKey struct {
	process      int
	module, name string
	// isTimed keeps a stand-in's timed launches apart from those that were only counted.
	isTimed bool
}

// NewSummary starts the figures of a run.
func NewSummary(version string, method Method) *Summary {
	s := &Summary{kernels: map[kernelKey]int{}, namesakes: map[kernelKey]int{}, sites: map[siteKey]*site{}}
	// An empty list must not be null in JSON.
	s.stats = Stats{
		Version: version, Method: method,
		Notices: []string{}, Processes: []Process{}, Kernels: []Kernel{}, Launches: []Launch{},
	}
	s.measures, s.mainMeasure = measuresOf(method)
	return s
}

// SetProcess records what is known of a process.
func (s *Summary) SetProcess(process Process) {
	processes := s.stats.Processes
	at, found := slices.BinarySearchFunc(processes, process, func(a, b Process) int { return a.Number - b.Number })
	if !found {
		processes = slices.Insert(processes, at, process)
	}
	processes[at] = process
	s.stats.Processes, s.stats.Arch = processes, processes[0].Arch
	s.stats.CutShort = s.stats.CutShort || process.CutShort
}

// Add records a launch.
func (s *Summary) Add(process Process, launch Launch) {
	process.CutShort = process.CutShort || launch.CutShort
	s.SetProcess(process)
	kernel := s.kernel(kernelKey{process.Number, launch.Module, launch.Kernel, launch.Timing != nil})
	kernel.StandIn = launch.StandIn
	kernel.Launches++
	kernel.add(launch.Instructions)
	if launch.Timing != nil {
		launch.IPC = s.ipc(launch.Instructions, launch.Timing)
		// The totals are replaced and not changed, since Stats may have handed them out.
		kernel.Timing = kernel.plus(*launch.Timing)
		kernel.IPC = s.ipc(kernel.Instructions, kernel.Timing)
	}
	kernel.CutShort = kernel.CutShort || launch.CutShort
	if launch.Timing != nil || s.stats.Functional {
		for _, slot := range launch.Slots {
			s.addSlot(kernel.Name, launch.Module, slot)
		}
		s.stats.LineInstructions += launch.LineInstructions
	}
	launch.Process, launch.Kernel = process.Number, kernel.Name
	launch.Module, launch.LineInstructions, launch.Slots = "", 0, nil
	s.stats.Launches = append(s.stats.Launches, launch)
}

// AddNotice records a notice, and reports whether it is new.
func (s *Summary) AddNotice(text string) bool {
	if slices.Contains(s.stats.Notices, text) {
		return false
	}
	s.stats.Notices = append(s.stats.Notices, text)
	return true
}

// Finish records that the figures are all that the command gives.
func (s *Summary) Finish(exitStatus int) {
	s.stats.Finished = !s.stats.CutShort
	s.stats.ExitStatus = exitStatus
}

// kernel finds or adds a kernel's totals. A later kernel of the same name gets a suffix, such as $1.
func (s *Summary) kernel(key kernelKey) *Kernel {
	index, found := s.kernels[key]
	if !found {
		name, anyModule := key.name, kernelKey{process: key.process, name: key.name}
		if s.namesakes[anyModule] > 0 {
			name = fmt.Sprintf("%s$%d", name, s.namesakes[anyModule])
		}
		s.namesakes[anyModule]++
		index = len(s.stats.Kernels)
		s.kernels[key] = index
		s.stats.Kernels = append(s.stats.Kernels, Kernel{Process: key.process, Name: name, Demangled: Demangled(name)})
	}
	return &s.stats.Kernels[index]
}

func (s *Summary) instructions(counts Instructions, timing *Timing) int64 {
	if s.stats.Mode == PTX {
		return timing.Simulated
	}
	return counts.SASS
}

func (s *Summary) ipc(counts Instructions, timing *Timing) float64 {
	return float64(s.instructions(counts, timing)) / float64(max(timing.Cycles, 1))
}

// Stats returns the figures so far. Later launches do not change them.
func (s *Summary) Stats() Stats {
	stats := s.stats
	stats.Processes, stats.Kernels = slices.Clone(stats.Processes), slices.Clone(stats.Kernels)
	return stats
}

// WriteJSON writes the figures.
func (s Stats) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(s)
}
