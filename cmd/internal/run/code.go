package run

// What a process asks about its device code.

import (
	"context"
	"errors"
	"sync"
	"time"

	"cuobjdump_to_ptxplus/cmd/internal/decode"
	"cuobjdump_to_ptxplus/cmd/internal/devicecode"
	"cuobjdump_to_ptxplus/cmd/internal/standin"
	"cuobjdump_to_ptxplus/cmd/internal/wire"
	"cuobjdump_to_ptxplus/parser/ptxplus"
)

// loadModule has an image translated. One that the GPU cannot run gets an empty answer, and the program goes on.
func (p *process) loadModule(ctx context.Context, code wire.Image) (wire.Module, error) {
	r := p.run
	notice := time.AfterFunc(time.Second, func() { r.listener.Waiting("translating " + code.Origin) })
	defer r.listener.Waiting("")
	defer notice.Stop()
	request := devicecode.Request{GPU: p.arch, Named: r.Arch != 0, WithPTX: r.PTX}
	files, err := r.translator.Translate(ctx, code.Origin, code.Contents, request)
	if devicecode.IsUnrunnable(err) {
		r.fail(err)
		return wire.Module{}, nil
	}
	if err != nil {
		return wire.Module{}, err
	}
	module, err := r.openModule(code.Origin, files)
	if err != nil {
		return wire.Module{}, err
	}
	p.modules = append(p.modules, module)
	table := module.Table()
	table.ID = uint32(len(p.modules))
	table.PTXFiles = files.PTX
	return table, nil
}

// openModule reads a file once, however many processes load it.
func (r *run) openModule(origin string, files devicecode.Files) (*decode.Module, error) {
	open := sync.OnceValues(func() (*decode.Module, error) {
		own, err := ptxplus.ParseFile(files.PTXPlus)
		if err != nil {
			return nil, err
		}
		code := own
		if r.edited != nil {
			if code, err = r.edited.Replacement(origin, own, r.listener.Notice); err != nil {
				return nil, err
			}
		}
		module, err := decode.Open(code, decode.Options{
			Timed: !r.Functional && !r.PTX, Traced: r.Trace != "", VirtualArch: int32(files.VirtualArch),
		})
		if err == nil && code != own {
			err = module.Check()
		}
		return module, err
	})
	first, _ := r.modules.LoadOrStore(files.PTXPlus, open)
	return first.(func() (*decode.Module, error))()
}

// byID finds one of the things that a process has been told of, which count from 1.
func byID[T any](things []T, id uint32) (thing T, err error) {
	if id == 0 || int(id) > len(things) {
		return thing, errors.New("the library asks for unknown code, so the program has damaged its memory")
	}
	return things[id-1], nil
}

func (p *process) findKernel(question *wire.FindKernel) (wire.Kernel, error) {
	module, err := byID(p.modules, question.Module)
	if err != nil {
		return wire.Kernel{}, err
	}
	kernel := module.FindKernel(question.Name)
	if kernel == nil {
		return wire.Kernel{}, nil
	}
	p.kernels = append(p.kernels, kernel)
	table := kernel.Table()
	table.ID = uint32(len(p.kernels))
	table.IsStandIn = standin.IsKernel(table.Name)
	return table, nil
}

func (p *process) decodeFunction(question *wire.DecodeFunction) (wire.Function, error) {
	kernel, err := byID(p.kernels, question.Kernel)
	if err != nil {
		return wire.Function{}, err
	}
	return kernel.Function(question.Address)
}

func (p *process) describePlace(question *wire.DescribePlace) (wire.Text, error) {
	kernel, err := byID(p.kernels, question.Kernel)
	if err != nil {
		return wire.Text{}, err
	}
	return wire.Text{Text: kernel.Describe(question.Address, question.Caller)}, nil
}
