package library

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"cuobjdump_to_ptxplus/cmd/internal/cache"
	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
	"cuobjdump_to_ptxplus/cmd/internal/system"
)

const (
	bridgeName = "bridge.so"
	// The bridge hides its symbols, so that the simulator keeps its own copies of inline functions.
	bridgeExports = `{ global: ptxplusStartSimulator; local: *; };`
	// simulatorLink is the bridge's name for the simulator, whose own is one of nvidiaLibraries.
	simulatorLink = "simulator.so"
)

// Bridge returns the path of the library that drives a simulator. It calls announce if it has to compile it.
func Bridge(ctx context.Context, store cache.Cache, simulator *gpgpusim.Simulator, announce func()) (string, error) {
	c, err := findCompiler()
	if err != nil {
		return "", err
	}
	flags, err := simulator.HeaderFlags()
	if err != nil {
		return "", err
	}
	built, err := system.Stamp(simulator.Library)
	if err != nil {
		return "", err
	}
	flags = append(flags, "-fvisibility=hidden")
	parts := []part{
		{"timing", []string{"gpgpusim/timing/*.cc"}, flags},
		{"boot", []string{"gpgpusim/*.cc"}, flags},
	}
	entry, err := store.Entry(ctx, "bridge", c.key(parts, built, bridgeExports), func(directory string) error {
		announce()
		return c.build(ctx, directory, func(w workshop) error {
			if err := buildBridge(w, parts, simulator.Library); err != nil {
				return fmt.Errorf("cannot compile the library that connects programs to the simulator, which needs "+
					"GPGPU-Sim 4.2's sources and, in CXX, the compiler that built it: %w", err)
			}
			return nil
		})
	})
	return filepath.Join(entry, bridgeName), err
}

// buildBridge leaves the runtime's symbols open, since that is preloaded.
func buildBridge(w workshop, parts []part, simulator string) error {
	if err := w.compile(parts); err != nil {
		return err
	}
	// A library is known to those that link with it by its soname, so an empty one can stand in for the simulator.
	if err := w.link(sharedObject{simulatorLink, "$ORIGIN/" + simulatorLink, "{ local: *; };", noInputs}); err != nil {
		return err
	}
	inputs := append(objectsOf(parts), "-Wl,-z,now,--no-as-needed", simulatorLink, "-ldl")
	if err := w.link(sharedObject{bridgeName, "$ORIGIN/" + bridgeName, bridgeExports, inputs}); err != nil {
		return err
	}
	standIn := filepath.Join(w.directory, simulatorLink)
	return errors.Join(os.Remove(standIn), os.Symlink(simulator, standIn))
}
