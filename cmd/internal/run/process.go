package run

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"cuobjdump_to_ptxplus/cmd/internal/decode"
	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
	"cuobjdump_to_ptxplus/cmd/internal/gpu"
	"cuobjdump_to_ptxplus/cmd/internal/report"
	"cuobjdump_to_ptxplus/cmd/internal/sample"
	"cuobjdump_to_ptxplus/cmd/internal/standin"
	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/instlist"
)

// process is our end of the connection of one of the command's processes.
type process struct {
	report.Process
	run           *run
	arch          instlist.Arch
	configuration *gpu.Configuration
	log           simulatorLog
	// traces is its directory for them, or "".
	traces string
	// The process knows these by their places here.
	modules []*decode.Module
	kernels []*decode.Kernel
	sampler *sample.Sampler
	// launched has the kernels that have been asked about in a chosen range.
	launched map[*decode.Kernel]bool
	clockKHz uint32
}

// serve handles the process's messages until it ends.
func (p *process) serve(ctx context.Context, connection io.ReadWriter) (err error) {
	defer func() {
		p.run.listener.Progress(nil)
		p.removeUnfinishedTraces()
		err = errors.Join(err, p.reportSampled(), p.log.close())
	}()
	reader := bufio.NewReader(connection)
	for {
		message, err := wire.Read(reader)
		// A process can be killed at any point.
		if err == io.EOF || err == io.ErrUnexpectedEOF || errors.Is(err, syscall.ECONNRESET) {
			return nil
		}
		if err != nil {
			return err
		}
		known, err := p.hear(message)
		if err != nil {
			return err
		}
		if known {
			continue
		}
		answer, err := p.answer(ctx, message)
		if err != nil {
			answer = wire.Stop{}
		}
		if err != nil && ctx.Err() == nil {
			p.run.fail(err)
		}
		// If the process has gone, the next read tells.
		_ = wire.Write(connection, answer)
	}
}

// hear takes a message that needs no answer.
func (p *process) hear(message any) (known bool, err error) {
	switch m := message.(type) {
	case *wire.SimulatorVersion:
		p.Simulator = strings.TrimSpace(m.Version)
	case *wire.LaunchRejected:
		p.Reject(m.Kernel, m.Error)
	case *wire.Log:
		err = p.log.write(m.Text)
	case *wire.LaunchFigures:
		err = p.report(m, nil)
	case *wire.Progress:
		p.run.listener.Progress((*report.Progress)(m))
	default:
		return false, nil
	}
	return true, err
}

// answer replies to a question. After an error the process ends.
func (p *process) answer(ctx context.Context, question any) (any, error) {
	switch q := question.(type) {
	case *wire.OpenDevice:
		return p.open(ctx, q)
	case *wire.ReadOptions:
		return p.readOptions(q)
	case *wire.Notice:
		p.run.listener.Notice(q.Text)
	case *wire.LoadModule:
		return p.loadModule(ctx, q.Code)
	case *wire.FindKernel:
		return p.findKernel(q)
	case *wire.DecodeFunction:
		return p.decodeFunction(q)
	case *wire.DescribePlace:
		return p.describePlace(q)
	case *wire.ChooseLaunch:
		return p.choose(q)
	case *wire.StandInProduct:
		return standin.Product(*q)
	case *wire.LinkImages:
		return p.run.translator.Link(ctx, q.Inputs, p.arch)
	case *wire.AskRelease:
		return p.run.translator.Release(ctx), nil
	case *wire.LaunchProfile:
		return p.profiled(q), nil
	case *wire.Checkpoint:
		return p.sampler.Reached(q)
	case *wire.MakeDirectory:
		err := p.makeDirectory()
		return wire.Text{Text: p.Files}, err
	case *wire.HideProgress:
		p.run.listener.Progress(nil)
	case *wire.LimitReached:
		p.CutShort = true
	case *wire.Failure:
		if q.WithLog {
			p.run.fail(p.simulatorFailure(q.Message))
		} else {
			p.run.fail(errors.New(q.Message))
		}
	}
	return wire.Done{}, nil
}

func (p *process) choose(question *wire.ChooseLaunch) (wire.Choice, error) {
	kernel, err := byID(p.kernels, question.Kernel)
	if err != nil {
		return wire.Choice{}, err
	}
	if !p.run.Selection.IsInRange(question.Ranges) {
		return wire.Choice{}, nil
	}
	isFirst := !p.launched[kernel]
	p.launched[kernel] = true
	name := kernel.Declared.Name
	chosen := p.run.Selection.Chooses(question.Launch, name, isFirst)
	if standin.IsKernel(name) && (!p.run.Functional || p.run.Trace != "") {
		chosen = chosen && p.run.Selection.Names(question.Launch)
	}
	return wire.Choice{Chosen: chosen}, nil
}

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
	p.clockKHz, p.sampler = settings.GPU.ClockKHz, sample.New(settings.GPU)
	if settings.Machine, err = p.configuration.Machine(); err != nil || !r.needsSimulator() {
		return settings, err
	}
	settings.Bridge, settings.Logged = r.bridge, r.Log != ""
	settings.ConfigurationDirectory, settings.FilesDirectory = p.configuration.Directory, r.Files
	settings.Stock, p.Build, p.Modified = r.survey.Stock(), r.survey.Build, r.survey.Differs(gpgpusim.AllSources)
	p.log.readsCounters = p.Modified
	return settings, nil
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
	p.Arch, p.GPU, p.Configuration = p.arch.String(), configuration.GPU, configuration.Name()
	p.Overrides = map[string]string{}
	for _, option := range p.configuration.Overrides {
		p.Overrides[option.Name] = option.Value
	}
	return nil
}

// prepareTraces makes the process's directory for traces. Those after the first get one within it.
func (p *process) prepareTraces() (err error) {
	if p.traces, err = filepath.Abs(p.run.Trace); err != nil {
		return err
	}
	if p.Number > 1 {
		p.traces = filepath.Join(p.traces, fmt.Sprint("process-", p.Number))
	}
	p.removeUnfinishedTraces()
	return os.MkdirAll(p.traces, 0o777)
}

// removeUnfinishedTraces clears up after a process that ended within a kernel.
func (p *process) removeUnfinishedTraces() {
	if p.traces == "" {
		return
	}
	for _, path := range system.PathsIn(p.traces, "kernel-*.traceg.unfinished") {
		os.Remove(path)
	}
}

// makeDirectory makes a new directory for the files that the process's simulator writes.
func (p *process) makeDirectory() error {
	if err := os.MkdirAll(p.run.Files, 0o777); err != nil {
		return err
	}
	for n := 1; ; n++ {
		path := filepath.Join(p.run.Files, fmt.Sprint("gpgpusim-files-", n))
		err := os.Mkdir(path, 0o777)
		if err == nil {
			p.Files = path
		}
		if !errors.Is(err, os.ErrExist) {
			return err
		}
	}
}
