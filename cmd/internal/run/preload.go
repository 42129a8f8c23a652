package run

// Gets our library into the command's processes.

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/cache"
	"cuobjdump_to_ptxplus/cmd/internal/devicecode"
	"cuobjdump_to_ptxplus/cmd/internal/library"
)

// prepare has the libraries compiled, and makes the command preload ours.
func (r *run) prepare(ctx context.Context, command *exec.Cmd, workspace string) (err error) {
	store := cache.Open(workspace)
	if r.translator, err = devicecode.NewTranslator(store, workspace); err != nil {
		return err
	}
	defer r.listener.Waiting("")
	if r.needsSimulator() {
		if err := r.prepareSimulator(ctx, store); err != nil {
			return err
		}
	}
	directory, err := library.Runtime(ctx, store, func() {
		r.listener.Waiting("compiling our library, which happens once")
	})
	if err != nil {
		return err
	}
	store.Trim()
	if directory, err = preloadable(directory, workspace); err != nil {
		return err
	}
	preloads := library.Preloads(directory)
	// The user's own come first, as a tool that wraps CUDA's functions must.
	if own := os.Getenv("LD_PRELOAD"); own != "" {
		preloads = slices.Insert(preloads, 0, own)
	}
	command.Env = append(command.Env, "PTXPLUS_WORKSPACE="+workspace, "LD_PRELOAD="+strings.Join(preloads, " "))
	// Triton links its launchers with the driver, which it would otherwise seek in the system's directories.
	command.Env = append(command.Env, "TRITON_LIBCUDA_PATH="+directory)
	if r.Selection.Ranges != nil {
		command.Env = append(command.Env, "NVTX_INJECTION64_PATH="+preloads[len(preloads)-1])
	}
	return nil
}

// preloadable returns a path to a directory that has none of the characters that LD_PRELOAD cannot quote.
func preloadable(directory, workspace string) (string, error) {
	const special = ": \t\n$"
	if !strings.ContainsAny(directory, special) {
		return directory, nil
	}
	link := filepath.Join(workspace, "library")
	if strings.ContainsAny(link, special) {
		return "", fmt.Errorf("a library cannot be preloaded from %s; "+
			"set XDG_CACHE_HOME or TMPDIR to a directory without spaces, colons or dollar signs", directory)
	}
	return link, os.Symlink(directory, link)
}
