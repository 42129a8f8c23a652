// Package program turns listings and binaries into translated modules.
package program

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/parser"
	"cuobjdump_to_ptxplus/parser/dump"
)

// StandardInput is the path that means standard input.
const StandardInput = "-"

// Request says what to translate.
type Request struct {
	// Paths name binaries and listings.
	Paths []string
	// Arch is 0 for every supported architecture.
	Arch    instlist.Arch
	Options emit.Options
}

// Module is a translation, with the input that its code came from.
type Module struct {
	*emit.Module
	Path string
}

// maxWorkers bounds the modules in memory at once, whatever the number of processors.
const maxWorkers = 8

// Translate hands each module of the inputs to use, in order. Modules are listed, parsed and translated side by side.
func Translate(ctx context.Context, request Request, use func(Module) error) error {
	ctx, cancel := context.WithCancel(ctx)
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	p := &pipeline{
		ctx: ctx, request: request, use: use, window: 3 * workers,
		found: map[string][]instlist.Arch{}, paths: map[string]string{},
	}
	p.workers.SetLimit(workers)
	defer p.cleanUp()
	defer cancel()
	for _, path := range request.Paths {
		if err := p.read(path); err != nil {
			return err
		}
	}
	for _, m := range p.listings.Finish() {
		if err := p.addListed(m); err != nil {
			return err
		}
	}
	if err := p.deliver(0); err != nil {
		return err
	}
	for _, path := range request.Paths {
		if !slices.ContainsFunc(p.found[path], request.takes) {
			return noCodeError(inputName(path), request.Arch, p.found[path])
		}
	}
	return nil
}

// takes reports whether a module is asked for. One that names no architecture is taken, so that the parser refuses it.
func (r Request) takes(arch instlist.Arch) bool {
	return arch == 0 || arch == r.Arch || r.Arch == 0 && arch.Supported()
}

// pipeline is the state of one call of Translate.
type pipeline struct {
	ctx     context.Context
	request Request
	use     func(Module) error

	listings dump.Set
	// paths maps a listing's name to its input.
	paths map[string]string
	// found has the architectures of each input.
	found       map[string][]instlist.Arch
	directories []string

	workers errgroup.Group
	// pending holds the modules that are not yet used, at most window of them. It is
	// larger than the number of workers, so that they go on past a module that takes long.
	pending []chan outcome
	window  int
}

type outcome struct {
	module Module
	err    error
}

func inputName(path string) string {
	if path == StandardInput {
		return "standard input"
	}
	return path
}

func (p *pipeline) read(path string) error {
	if path == StandardInput {
		return p.readListing(path, inputName(path), os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if start := opening(file); isBinary(start) {
		return p.readBinary(path, start)
	}
	// Closing the file ends a read, even one that waits on a pipe.
	stop := context.AfterFunc(p.ctx, func() { file.Close() })
	defer stop()
	return p.readListing(path, path, file)
}

func (p *pipeline) readListing(path, name string, listing io.Reader) error {
	p.paths[name] = path
	for m, err := range p.listings.Read(name, listing) {
		if err == nil {
			err = p.addListed(m)
		}
		if p.ctx.Err() != nil {
			return context.Cause(p.ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pipeline) addListed(m *dump.Module) error {
	var paths []string
	for _, name := range m.Names() {
		paths = append(paths, p.paths[name])
	}
	if !p.wants(m.Arch, paths...) {
		return nil
	}
	return p.add(paths[0], func() (*instlist.InstList, error) { return parser.ParseModule(m) })
}

// wants notes that inputs hold a module, and reports whether to translate it.
func (p *pipeline) wants(arch instlist.Arch, paths ...string) bool {
	for _, path := range paths {
		if !slices.Contains(p.found[path], arch) {
			p.found[path] = append(p.found[path], arch)
		}
	}
	return p.request.takes(arch)
}

// add starts on a module as soon as a worker is free.
func (p *pipeline) add(path string, parse func() (*instlist.InstList, error)) error {
	if err := p.deliver(p.window - 1); err != nil {
		return err
	}
	result := make(chan outcome, 1)
	p.pending = append(p.pending, result)
	p.workers.Go(func() error {
		list, err := parse()
		if err != nil {
			result <- outcome{err: err}
			return nil
		}
		result <- outcome{module: Module{emit.Translate(list, p.request.Options), path}}
		return nil
	})
	return nil
}

// deliver uses the oldest modules until no more than keep are pending.
func (p *pipeline) deliver(keep int) error {
	for len(p.pending) > keep && p.ctx.Err() == nil {
		next := <-p.pending[0]
		p.pending = p.pending[1:]
		if next.err != nil {
			return next.err
		}
		if err := p.use(next.module); err != nil {
			return err
		}
	}
	return context.Cause(p.ctx)
}

func (p *pipeline) temporaryDirectory() (string, error) {
	directory, err := os.MkdirTemp("", "ptxplus-cubins-")
	if err != nil {
		return "", err
	}
	p.directories = append(p.directories, directory)
	return filepath.Abs(directory)
}

func (p *pipeline) cleanUp() {
	_ = p.workers.Wait() // Their errors go through pending, in order.
	for _, directory := range p.directories {
		os.RemoveAll(directory)
	}
}

// noCodeError says why an input gave no module.
func noCodeError(name string, want instlist.Arch, found []instlist.Arch) error {
	var names []string
	for _, arch := range slices.Sorted(slices.Values(found)) {
		names = append(names, arch.String())
	}
	has := strings.Join(names, ", ")
	switch {
	case len(found) == 0 && want != 0:
		return fmt.Errorf("%s: holds no machine code for %s; leave out -arch, or compile with `nvcc -arch=%[2]s`",
			name, want)
	case len(found) == 0:
		return fmt.Errorf("%s: holds no machine code; expected a CUDA binary, or what cuobjdump or nvdisasm prints",
			name)
	case want == 0:
		return fmt.Errorf("%s: %s is not supported; the supported architectures are %s",
			name, has, instlist.SupportedArchs)
	}
	return fmt.Errorf("%s: holds no machine code for %s, only for %s", name, want, has)
}
