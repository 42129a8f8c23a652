package run

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"
	"syscall"

	"cuobjdump_to_ptxplus/cmd/internal/decode"
	"cuobjdump_to_ptxplus/cmd/internal/gpu"
	"cuobjdump_to_ptxplus/cmd/internal/report"
	"cuobjdump_to_ptxplus/cmd/internal/sample"
	"cuobjdump_to_ptxplus/cmd/internal/standin"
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
	// The ID by which the process knows one of these is its index plus 1.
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
			// An interrupted run has no need to say what that cut short.
			if ctx.Err() == nil {
				p.run.fail(err)
			}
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

// choose says whether a launch is to be timed, counted and traced.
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
	// A GPU would run other code than a stand-in's, so that is timed or traced only if the user singles it out.
	if standin.IsKernel(name) && (!p.run.Functional || p.run.Trace != "") {
		chosen = chosen && p.run.Selection.SinglesOut(question.Launch)
	}
	return wire.Choice{Chosen: chosen}, nil
}
