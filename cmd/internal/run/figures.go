package run

import (
	"math"

	"cuobjdump_to_ptxplus/cmd/internal/decode"
	"cuobjdump_to_ptxplus/cmd/internal/report"
	"cuobjdump_to_ptxplus/cmd/internal/standin"
	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// report passes on a launch's figures. They are an estimate if its cycles have an interval.
func (p *process) report(figures *wire.LaunchFigures, interval *[2]int64) error {
	kernel, err := byID(p.kernels, figures.Kernel)
	if err != nil {
		return err
	}
	launch := p.launchOf(figures, kernel)
	if interval != nil {
		launch.Estimated, launch.Interval = true, interval
	}
	p.run.listener.Launched(p.Process, launch)
	return nil
}

func (p *process) profiled(profile *wire.LaunchProfile) wire.Plan {
	if profile.Figures.Timing.Distorted {
		p.run.listener.Notice("-sample times each launch alone, but some of these launches overlap")
	}
	return p.sampler.Profiled(profile)
}

// reportSampled comes when the process has ended, since later launches improve the estimates of earlier ones.
func (p *process) reportSampled() error {
	if p.sampler == nil {
		return nil
	}
	// What the simulator printed is of replays, not of these launches.
	p.log.takeCounters()
	for _, launch := range p.sampler.Launches() {
		if err := p.report(&launch.LaunchFigures, launch.Interval); err != nil {
			return err
		}
	}
	return nil
}

// launchOf joins what the library has measured with what we know of the kernel.
func (p *process) launchOf(figures *wire.LaunchFigures, kernel *decode.Kernel) report.Launch {
	launch := report.Launch{
		Number:      int64(figures.Launch),
		Kernel:      kernel.Declared.Name,
		Grid:        figures.Grid,
		Block:       figures.Block,
		Registers:   int(kernel.Declared.Entry.Registers),
		SharedBytes: int(figures.SharedBytes),
		Stream:      int64(figures.Stream),
		Instructions: report.Instructions{
			Warp: figures.WarpInstructions, SASS: figures.SASSInstructions, PTXPlus: figures.PTXPlusInstructions,
		},
		StandIn:          standin.IsKernel(kernel.Declared.Name),
		Module:           kernel.Module.File.Name,
		LineInstructions: figures.PTXPlusInstructions + figures.PTXInstructions,
	}
	if t := figures.Timing; figures.Timed {
		launch.Timing = &report.Timing{
			Cycles: t.Cycles, LaunchLatency: t.LaunchLatency, Simulated: t.SimulatorInstructions, Traffic: t.Traffic,
			Distorted: t.Distorted, Stalls: t.Stalls, Counters: map[string]float64{},
			Microseconds: float64(t.Cycles) * 1000 / float64(p.clockKHz),
		}
		for _, counter := range t.Counters {
			// JSON has no other numbers.
			if !math.IsNaN(counter.Value) && !math.IsInf(counter.Value, 0) {
				launch.Counters[counter.Name] = counter.Value
			}
		}
		launch.Circumstances = &report.Circumstances{
			StartCycle: t.StartCycle,
			Occupancy:  t.Occupancy,
			Logged:     p.log.takeCounters(),
		}
		launch.CutShort = t.CutShort
		if t.HasPower {
			launch.Watts = &t.Watts
		}
	}
	for _, counters := range figures.Slots {
		if place, found := kernel.Place(counters.Address); found {
			launch.Slots = append(launch.Slots, report.Slot{
				Function: place.Function, Offset: place.Offset, SASS: place.SASS, Frames: place.Frames,
				Lines: len(place.Instructions), SlotCounters: counters,
			})
		}
	}
	return launch
}
