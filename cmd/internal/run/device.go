package run

// What GPU a process gets.

import (
	"cmp"
	"context"
	"runtime"

	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
	"cuobjdump_to_ptxplus/cmd/internal/gpu"
	"cuobjdump_to_ptxplus/cmd/internal/sample"
	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// open decides what GPU the process gets.
func (p *process) open(ctx context.Context, question *wire.OpenDevice) (wire.Settings, error) {
	r := p.run
	r.mutex.Lock()
	r.processes = append(r.processes, p)
	p.Number = len(r.processes)
	r.mutex.Unlock()
	p.Program = question.Program

	err := p.chooseGPU(ctx, question.FirstCode)
	if err == nil && r.Log != "" {
		err = p.log.open(r.Log, p.Number)
	}
	if err == nil && r.Trace != "" {
		err = p.prepareTraces()
	}
	if err != nil {
		return wire.Settings{}, err
	}
	settings := wire.Settings{
		Cores:          uint32(runtime.GOMAXPROCS(0)),
		Functional:     r.Functional,
		PTX:            r.PTX,
		Scoreboard:     r.Scoreboard,
		Selective:      r.Selection.Restricts(),
		Cold:           r.Cold,
		Sampled:        r.Sample,
		Counted:        r.Functional && r.Counted,
		Profile:        r.Profile,
		TraceDirectory: p.traces,
	}
	if settings.GPU, err = p.configuration.Properties(p.arch); err != nil {
		return settings, err
	}
	p.clockKHz = settings.GPU.ClockKHz
	p.sampler = sample.New(settings.GPU)
	if settings.Extras, err = p.configuration.Extras(); err != nil {
		return settings, err
	}
	if r.needsSimulator() {
		p.useSimulator(&settings)
	}
	return settings, nil
}

// useSimulator adds the settings that load the simulator, and records which build that is.
func (p *process) useSimulator(settings *wire.Settings) {
	r := p.run
	settings.Bridge = r.bridge
	settings.Logged = r.Log != ""
	settings.ConfigurationDirectory = p.configuration.Directory
	settings.FilesDirectory = r.Files
	settings.Stock = r.survey.Stock()
	p.Build = r.survey.Build
	p.Modified = r.survey.Differs(gpgpusim.AllSources)
	p.log.readsCounters = p.Modified
}

// chooseGPU settles the architecture and the configuration.
func (p *process) chooseGPU(ctx context.Context, firstCode wire.Image) (err error) {
	r := p.run
	p.arch = r.Arch
	if p.arch == 0 && len(firstCode.Contents) > 0 {
		if p.arch, err = r.translator.PreferredArch(ctx, firstCode.Origin, firstCode.Contents); err != nil {
			return err
		}
	}
	if p.arch == 0 && r.chosen != nil {
		p.arch = r.chosen.With(r.Overrides).Arch()
	}
	p.arch = cmp.Or(p.arch, gpu.DefaultArch)
	configuration := r.chosen
	if configuration == nil {
		if configuration, err = r.catalog.Default(p.arch); err != nil {
			return err
		}
	}
	if r.needsSimulator() {
		r.noteIgnored(configuration)
	}
	p.configuration = configuration.Settled(r.Overrides)
	p.Arch = p.arch.String()
	p.GPU = configuration.GPU
	p.Configuration = configuration.Name()
	p.Overrides = map[string]string{}
	for _, option := range p.configuration.Overrides {
		p.Overrides[option.Name] = option.Value
	}
	return nil
}
