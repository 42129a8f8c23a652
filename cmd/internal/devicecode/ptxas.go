package devicecode

import (
	"context"
	"fmt"
	"path/filepath"

	"cuobjdump_to_ptxplus/cmd/internal/program"
	"cuobjdump_to_ptxplus/cmd/internal/system"
	"cuobjdump_to_ptxplus/instlist"
)

// ptxas is the user's compiler of PTX, for one target.
type ptxas struct{ path, stamp, target string }

func findPtxas(gpu instlist.Arch, specific bool) (p *ptxas, err error) {
	p = &ptxas{target: gpu.String()}
	if specific {
		p.target += "a"
	}
	if p.path, err = program.FindTool("ptxas"); err != nil {
		return nil, err
	}
	p.stamp, err = system.Stamp(p.path)
	return p, err
}

// compile writes a cubin beside the PTX, and returns its path.
func (p *ptxas) compile(ctx context.Context, origin, ptx string) (string, error) {
	const cubin = "compiled.cubin"
	directory, name := filepath.Split(ptx)
	printed, err := system.RunTool(ctx, directory, p.path, "-arch="+p.target, "-o", cubin, name)
	if err != nil {
		return "", noCode{fmt.Errorf("%s: ptxas cannot compile its PTX for %s: %w: %s", origin, p.target, err, printed)}
	}
	return filepath.Join(directory, cubin), checkRoom(directory)
}
