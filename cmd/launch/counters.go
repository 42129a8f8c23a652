package launch

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// Counters is what the simulator measured in a timed run.
type Counters struct {
	Launches []Launch
	Lines    []LineCounters
}

// Launch is the simulator's report after a kernel.
type Launch struct {
	Kernel string
	// Instructions is gpu_sim_insn, which leaves out threads that fail a guard.
	Cycles, Instructions int64
}

// LineCounters is the totals of one line of code over all launches.
type LineCounters struct {
	Line
	// Number counts the lines of the line's file from 1.
	Number int
	// Executed counts threads, whether or not they pass the guard.
	Executed int64
	// Latency is the cycles from issue to completion, summed over threads.
	Latency   int64
	DRAMBytes int64
	// BankCycles is the cycles of SharedAccesses warp accesses; each needs one without conflicts.
	BankCycles, SharedAccesses int64
	GlobalTransactions         int64
	Divergences                int64
}

// Counters reads the simulator's reports after Run.
func (s *Workspace) Counters() (*Counters, error) {
	c := &Counters{}
	var kernels []string
	var cycles int64
	err := eachLine(s.path(logName), func(text string) {
		name, value, _ := strings.Cut(text, " = ")
		number, _ := strconv.ParseInt(strings.TrimSpace(value), 10, 64)
		switch name {
		case "kernel_name":
			kernels = strings.Fields(value)
		case "gpu_sim_cycle":
			cycles = number
		case "gpu_sim_insn":
			// Kernels that ran side by side share a report; the first gets its counts.
			for _, kernel := range kernels {
				c.Launches, cycles, number = append(c.Launches, Launch{kernel, cycles, number}), 0, 0
			}
			kernels = nil
		}
	})
	return c, errors.Join(err, eachLine(s.path(lineStatsName), func(text string) {
		var l LineCounters
		var file int
		var unused int64
		_, err := fmt.Sscanf(text, "m.%d."+s.code.Arch.String()+".ptx %d : %d %d %d %d %d %d %d %d %d", &file, &l.Number,
			&l.Executed, &l.Latency, &l.DRAMBytes, &l.BankCycles, &l.SharedAccesses, &l.GlobalTransactions, &unused, &unused, &l.Divergences)
		if l.Line = s.code.line(file, l.Number); err == nil {
			c.Lines = append(c.Lines, l)
		}
	}))
}

// eachLine takes a missing file for an empty one: a program may launch nothing.
func eachLine(path string, use func(string)) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		use(lines.Text())
	}
	return lines.Err()
}
