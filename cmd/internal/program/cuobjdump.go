package program

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// FindTool returns the path of one of CUDA's programs. It prefers the toolkit that the simulator uses.
func FindTool(name string) (string, error) {
	if root := os.Getenv("CUDA_INSTALL_PATH"); root != "" {
		if path, err := exec.LookPath(filepath.Join(root, "bin", name)); err == nil {
			return filepath.Abs(path)
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s is needed to read a binary; "+
			"put it on PATH, or set CUDA_INSTALL_PATH to the CUDA toolkit", name)
	}
	return path, nil
}

// cuobjdump runs the user's cuobjdump on a binary, or on a part of it.
type cuobjdump struct {
	// binary is the input as the user named it.
	binary string
	// directory is where it runs and writes its files.
	directory string
}

// run hands what cuobjdump prints to read. The path of its input has to be absolute.
func (c cuobjdump) run(ctx context.Context, read func(io.Reader) error, args ...string) error {
	tool, err := FindTool("cuobjdump")
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, tool, args...)
	command.Dir = c.directory
	// cuobjdump looks for nvdisasm on PATH.
	path := filepath.Dir(tool) + string(filepath.ListSeparator) + os.Getenv("PATH")
	command.Env = append(os.Environ(), "PATH="+path, "TMPDIR="+c.directory)
	var complaint strings.Builder
	command.Stderr = &complaint
	// nvdisasm may outlive a cuobjdump that was stopped, and hold its pipes.
	command.WaitDelay = time.Second
	listing, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	readErr := read(listing)
	listing.Close()
	err = command.Wait()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil || readErr != nil && !command.ProcessState.Exited():
		// If the reader gave up early, cuobjdump ends on a broken pipe, which is not its fault.
		return readErr
	}
	return fmt.Errorf("%s: cuobjdump failed: %s", c.binary, cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
}
