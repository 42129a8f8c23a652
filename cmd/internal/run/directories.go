package run

// The directories for a process's traces, and for its simulator's files.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"cuobjdump_to_ptxplus/cmd/internal/system"
)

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
