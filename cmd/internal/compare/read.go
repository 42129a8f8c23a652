// Package compare sets runs beside a baseline: their speed-ups, and the counters that moved.
package compare

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"cuobjdump_to_ptxplus/cmd/internal/sweep"
)

// Run is a -stats file, or a point of a sweep.
type Run struct {
	Label string
	// Files are those that it is read from, which an output must not replace.
	Files []string
	// settings are a point's values on its sweep's axes.
	settings []sweep.Setting
	// unusable is nil if it has cycles, and otherwise says why not.
	unusable error
	stats    stats
}

// stats is the part of a -stats file that is compared.
type stats struct {
	Mode       string         `json:"mode"`
	Functional bool           `json:"functional"`
	Scoreboard bool           `json:"scoreboard"`
	Cold       bool           `json:"cold"`
	Finished   bool           `json:"finished"`
	ExitStatus int            `json:"exit_status"`
	CutShort   bool           `json:"cut_short"`
	Notices    []string       `json:"notices"`
	Processes  []processStats `json:"processes"`
	Kernels    []kernelStats  `json:"kernels"`
	Launches   []launchStats  `json:"launches"`

	// untimedStandIns tells that Kernels had stand-ins without cycles, which have been taken out.
	untimedStandIns bool
}

type processStats struct {
	GPU     string `json:"gpu"`
	Options struct {
		Clocks string `json:"gpgpu_clock_domains"`
	} `json:"options"`
	Rejected []struct{} `json:"rejected_launches"`
}

type kernelStats struct {
	Name         string             `json:"name"`
	Launches     int                `json:"launches"`
	Cycles       float64            `json:"cycles"`
	Microseconds float64            `json:"microseconds"`
	Estimated    bool               `json:"estimated"`
	Interval     *[2]float64        `json:"cycles_interval"`
	Distorted    bool               `json:"timing_distorted"`
	CutShort     bool               `json:"cut_short"`
	StandIn      bool               `json:"stand_in"`
	Stalls       map[string]float64 `json:"stalls"`
	Counters     map[string]float64 `json:"counters"`

	WarpInstructions float64 `json:"warp_instructions"`
	L1Accesses       float64 `json:"l1_accesses"`
	L1Misses         float64 `json:"l1_misses"`
	L2Accesses       float64 `json:"l2_accesses"`
	L2Misses         float64 `json:"l2_misses"`
	DRAMReads        float64 `json:"dram_reads"`
	DRAMWrites       float64 `json:"dram_writes"`
}

type launchStats struct {
	Kernel string   `json:"kernel"`
	Number int64    `json:"launch"`
	Grid   [3]int64 `json:"grid"`
	Block  [3]int64 `json:"block"`
}

// Read takes -stats files and sweeps' directories, and gives their runs in order.
func Read(paths []string) ([]Run, error) {
	var runs []Run
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if info.IsDir() {
			points, err := readSweep(path, len(paths) > 1)
			if err != nil {
				return nil, err
			}
			runs = append(runs, points...)
			continue
		}
		run := Run{Label: path, Files: []string{path}}
		if err := run.read(path); err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func readSweep(directory string, amongOthers bool) ([]Run, error) {
	s, err := sweep.Open(directory)
	if err != nil {
		return nil, err
	}
	var runs []Run
	for _, point := range s.Points {
		run := Run{Label: point.Label(), Files: []string{s.StatsPath(point), s.Path()}, settings: point.Settings}
		if amongOthers {
			run.Label = directory + ": " + run.Label
		}
		failure := s.Failure(point)
		if failure == nil {
			failure = run.read(s.StatsPath(point))
		}
		if failure != nil {
			run.unusable = failure
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// read fails if the path is not a -stats file. A file without cycles only makes the run unusable.
func (r *Run) read(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &r.stats); err != nil {
		return fmt.Errorf("%s: is not a -stats file: %w", path, err)
	}
	isUntimedStandIn := func(k kernelStats) bool { return k.StandIn && k.Cycles == 0 }
	r.stats.untimedStandIns = slices.ContainsFunc(r.stats.Kernels, isUntimedStandIn)
	r.stats.Kernels = slices.DeleteFunc(r.stats.Kernels, isUntimedStandIn)
	switch s := r.stats; {
	case s.Mode == "" || s.Kernels == nil:
		return fmt.Errorf("%s: is not a -stats file: it has no mode or no kernels", path)
	case s.Functional:
		r.unusable = errors.New("it is a functional run, which has no cycles")
	case !s.Finished && !s.CutShort:
		r.unusable = errors.New("it failed, was killed or is still running")
	case s.ExitStatus != 0:
		r.unusable = fmt.Errorf("its command ended with status %d", s.ExitStatus)
	case len(s.Kernels) == 0:
		r.unusable = errors.New("it timed no launch")
	}
	return nil
}
