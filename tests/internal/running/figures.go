package running

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
)

// Work has the fields of -stats that kernels and launches share.
type Work struct {
	Process       int
	Cycles        int64
	LaunchLatency int64 `json:"launch_latency"`
	Warp          int64 `json:"warp_instructions"`
	SASS          int64 `json:"sass_instructions"`
	PTXPlus       int64 `json:"ptxplus_instructions"`
	Simulated     int64 `json:"gpu_sim_insn"`
	L1Accesses    int64 `json:"l1_accesses"`
	L2Accesses    int64 `json:"l2_accesses"`
	L2Misses      int64 `json:"l2_misses"`
	DRAMReads     int64 `json:"dram_reads"`
	DRAMWrites    int64 `json:"dram_writes"`
	DRAMBytes     int64 `json:"dram_bytes"`
	Microseconds  float64
	Stalls        Stalls
	IPC           float64
	Estimated     bool
	Interval      [2]int64 `json:"cycles_interval"`
	CutShort      bool     `json:"cut_short"`
	StandIn       bool     `json:"stand_in"`
}

// Stalls are cycles, summed over warps.
type Stalls struct {
	Barrier, Fence, Memory, Dependency, Fetch, Unit int64
	NotSelected                                     int64 `json:"not_selected"`
}

// Figures is what -stats writes.
type Figures struct {
	Mode, Arch       string
	Finished         bool
	CutShort         bool  `json:"cut_short"`
	LineInstructions int64 `json:"line_instructions"`
	Processes        []struct {
		Arch, Configuration, Simulator string
		Overrides                      map[string]string
	}
	Kernels []struct {
		Work
		Name     string
		Launches int
	}
	Launches []struct {
		Work
		Launch, Stream   int
		Kernel           string
		Grid, Block      [3]int
		StartCycle       int64 `json:"start_cycle"`
		Occupancy, Watts float64
	}
}

// ReadFigures reads the file "stats" of a directory.
func ReadFigures(directory string) (figures Figures) {
	must.Do(json.Unmarshal([]byte(files.Read(directory+"/stats")), &figures))
	return figures
}

// LoggedTotal returns the last value of a counter in the simulator's log.
func LoggedTotal(log, name string) int64 {
	all := regexp.MustCompile(`(?m)^\s*`+name+` = (\d+)`).FindAllStringSubmatch(log, -1)
	return must.Get(strconv.ParseInt(all[len(all)-1][1], 10, 64))
}

// LineMarked names the line of a test program that ends in a comment.
func LineMarked(file, comment string) string {
	lines := strings.Split(files.Read("../testdata/cuda/"+file), "\n")
	index := slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, "// "+comment) })
	return fmt.Sprint(file, ":", index+1)
}
