package run

// What a run does with the user's simulator.

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/cache"
	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
	"cuobjdump_to_ptxplus/cmd/internal/gpu"
	"cuobjdump_to_ptxplus/cmd/internal/library"
	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// reach says how much of the simulator the run replaces.
func (o *Options) reach() gpgpusim.Reach {
	switch {
	case o.PTX:
		return gpgpusim.EveryRun
	case o.Scoreboard:
		return gpgpusim.MachineCode
	}
	return gpgpusim.ControlBits
}

// prepareSimulator names the user's changes that will have no effect, and has the bridge compiled.
func (r *run) prepareSimulator(ctx context.Context, store cache.Cache) (err error) {
	if r.survey, err = r.catalog.Simulator.Survey(ctx, store); err != nil {
		return err
	}
	for _, notice := range r.survey.Notices(r.reach()) {
		r.listener.Notice(notice)
	}
	r.noteIgnored(cmp.Or(r.chosen, &gpu.Configuration{}))
	request := library.BridgeRequest{Simulator: r.catalog.Simulator, Headers: r.survey.Headers, WithPTX: r.PTX}
	r.bridge, err = library.Bridge(ctx, store, request, func() {
		r.listener.Waiting("compiling the bridge to this simulator's headers")
	})
	return err
}

func (r *run) noteIgnored(configuration *gpu.Configuration) {
	for _, notice := range configuration.Notices(r.Overrides, r.reach()) {
		r.listener.Notice(notice)
	}
}

func (p *process) readOptions(question *wire.ReadOptions) (options wire.Options, err error) {
	options.Arguments, p.Options, err = p.configuration.ForSimulator(question.Known)
	return options, err
}

// simulatorFailure explains a failure that came from the simulator.
func (p *process) simulatorFailure(message string) error {
	err := p.log.explain(message)
	if r := p.run; r.survey != nil && !r.PTX && !r.survey.Stock().Everything && strings.Contains(message, "crashed") {
		return errors.Join(err, errors.New("if your change uses a ptx_thread_info: machine code has none, and "+
			"`cuobjdump_to_ptxplus header` prints a header that gives its registers"))
	}
	return err
}
