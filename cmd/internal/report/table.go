package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"text/tabwriter"
)

// PrintKernels writes the table that ends a run, with one part for each process.
func (s *Summary) PrintKernels(w io.Writer) {
	for _, process := range s.stats.Processes {
		if len(s.stats.Processes) > 1 {
			fmt.Fprintf(w, "\nprocess %d: %s\n", process.Number, clip(process.Program))
		}
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
		fmt.Fprintf(table, "launches\t%s\t  kernel on %s\n", s.headings(), clip(filepath.Base(process.Configuration)))
		for _, k := range s.stats.Kernels {
			if k.Process == process.Number {
				fmt.Fprintf(table, "%d\t%s\t  %s\n", k.Launches, s.figures(k), label(k))
			}
		}
		table.Flush()
	}
}

// PrintRejections writes a line for each kernel that the program could not launch.
func (s *Summary) PrintRejections(w io.Writer) {
	for _, process := range s.stats.Processes {
		for _, r := range process.Rejected {
			launches := "a launch"
			if r.Launches > 1 {
				launches = fmt.Sprint(r.Launches, " launches")
			}
			kernel := cmp.Or(clip(ShortName(r.Kernel)), "an unknown kernel")
			fmt.Fprintf(w, "%s of %s did not run, and the program got %s\n", launches, kernel, r.Error)
		}
	}
}

func (s *Summary) headings() string {
	if s.stats.Functional {
		return "SASS\twarp instructions"
	}
	code := "SASS"
	if s.stats.Mode == PTX {
		code = "PTX"
	}
	return "cycles\tof which launch\t" + code + "\tIPC\tL1 miss\tL2 miss"
}

func (s *Summary) figures(k Kernel) string {
	if s.stats.Functional {
		return fmt.Sprintf("%d\t%d", k.SASS, k.Warp)
	}
	if k.Timing == nil {
		return fmt.Sprintf("-\t-\t%d\t-\t-\t-", k.SASS)
	}
	return fmt.Sprintf("%d\t%d\t%d\t%.2f\t%s\t%s", k.Cycles, k.LaunchLatency, s.instructions(k.Instructions, k.Timing),
		k.IPC, share(k.L1Misses, k.L1Accesses), share(k.L2Misses, k.L2Accesses))
}

func label(k Kernel) string {
	name := clip(ShortName(k.Name))
	if k.Timing != nil && k.Estimated {
		name += fmt.Sprintf("  (estimated, %d to %d cycles)", k.Interval[0], k.Interval[1])
	}
	if k.Timing != nil && k.Distorted {
		name += "  (timing is not representative)"
	}
	if k.StandIn {
		name += "  (a stand-in: a GPU would run other code)"
	}
	if k.CutShort {
		name += "  (cut short)"
	}
	return name
}

func share(part, whole int64) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}
