package library

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"cuobjdump_to_ptxplus/cmd/internal/cache"
	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
)

const (
	bridgeName = "bridge.so"
	// The bridge hides its symbols, so that the simulator keeps its own copies of inline functions.
	bridgeExports = `{ global: ptxplusStartSimulator; local: *; };`
	// simulatorLink is the bridge's name for the simulator, whose own name is one of nvidiaLibraries.
	simulatorLink = "simulator.so"
)

// BridgeRequest says what a bridge is for.
type BridgeRequest struct {
	Simulator *gpgpusim.Simulator
	// Headers is a digest of the simulator's. A rebuild that leaves them alone needs no new bridge.
	Headers string
	WithPTX bool
}

// Bridge returns the path of the library that drives a simulator. It calls announce if it has to compile it.
func Bridge(ctx context.Context, store cache.Cache, request BridgeRequest, announce func()) (string, error) {
	c, err := findCompiler()
	if err != nil {
		return "", err
	}
	simulator := request.Simulator
	flags, err := simulator.HeaderFlags()
	if err != nil {
		return "", err
	}
	// The user waits for this after each change to a header, and most of a run's time is the simulator's own.
	flags = append(flags, "-fvisibility=hidden", "-O1")
	parts := []part{
		{"timing", []string{"gpgpusim/boot.cc", "gpgpusim/timing/*.cc"}, flags},
		{"shortcuts", []string{"gpgpusim/shortcuts/*.cc"}, flags},
	}
	if request.WithPTX {
		parts = append(parts, part{"ptx", []string{"gpgpusim/ptx_*.cc"}, flags})
	}
	key := c.key(parts, simulator.Library, request.Headers, bridgeExports)
	entry, err := store.Entry(ctx, "bridge", key, func(directory string) error {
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
	// Linking records only a library's soname. So we link with an empty one, and then replace it by the simulator.
	if err := w.link(sharedObject{simulatorLink, "$ORIGIN/" + simulatorLink, "{ local: *; };", noInputs}); err != nil {
		return err
	}
	inputs := append(objectsOf(parts), "-Wl,-z,now,--no-as-needed", simulatorLink, "-ldl")
	if err := w.link(sharedObject{bridgeName, "$ORIGIN/" + bridgeName, bridgeExports, inputs}); err != nil {
		return err
	}
	link := filepath.Join(w.directory, simulatorLink)
	return errors.Join(os.Remove(link), os.Symlink(simulator, link))
}
