// Package run runs a command's CUDA code, alone or on the user's own GPGPU-Sim.
//
// Our library is preloaded into every process of the command, in place of NVIDIA's. At a process's first CUDA call it
// connects to Run, which translates and decodes the device code that it sends, and collects its log and its figures.
package run

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"cuobjdump_to_ptxplus/cmd/internal/cache"
	"cuobjdump_to_ptxplus/cmd/internal/decode"
	"cuobjdump_to_ptxplus/cmd/internal/devicecode"
	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
	"cuobjdump_to_ptxplus/cmd/internal/gpu"
	"cuobjdump_to_ptxplus/cmd/internal/report"
)

// Listener hears of a run as it goes. Its functions may be called from several goroutines.
type Listener interface {
	// Starting is called just before the command starts.
	Starting()
	// Launched gets the figures of each launch that is timed or counted.
	Launched(report.Process, report.Launch)
	// Progress gets nil when the program is about to go on.
	Progress(*report.Progress)
	// Waiting says what slow work of ours is going on, or "" when that has ended.
	Waiting(what string)
	// Notice says something that the user must know to trust the figures.
	Notice(text string)
}

// Outcome is how a run ended.
type Outcome struct {
	// Command is nil if the command was never started.
	Command *os.ProcessState
	// Signal is the last one that asked us to end, if any.
	Signal os.Signal
	// Processes are those that used the GPU.
	Processes []report.Process
}

// run is one command while it is being simulated.
type run struct {
	Options
	catalog  gpu.Catalog
	listener Listener
	// These two are empty unless the run needs the simulator.
	survey     *gpgpusim.Survey
	bridge     string
	translator *devicecode.Translator
	// modules maps the path of a PTXPlus file to a function that opens it once.
	modules sync.Map
	// chosen is the user's configuration, or nil if the architecture decides it.
	chosen *gpu.Configuration
	edited *devicecode.Edited

	mutex     sync.Mutex
	processes []*process
	failures  []string
}

// workspacePrefix starts the name of a run's private directory, which holds its socket and its temporary files.
const workspacePrefix = "cuobjdump_to_ptxplus-run-"

// Run runs a command to its end. The error tells of what went wrong in the simulation, not in the command.
// It changes this process's TMPDIR, so that whatever temporary files our tools leave are removed too.
func Run(command *exec.Cmd, options Options, listener Listener) (Outcome, error) {
	simulator, err := gpgpusim.Find()
	if err != nil && options.needsSimulator() {
		const advice = "`run -functional` works without it, and gives results and instruction counts"
		return Outcome{}, fmt.Errorf("%w\n%s", err, advice)
	}
	signals := watchSignals()
	defer signals.stop()
	r := &run{Options: options, catalog: gpu.Catalog{Simulator: simulator}, listener: listener}
	err = r.inWorkspace(command, signals)
	outcome := Outcome{Command: command.ProcessState, Signal: signals.last()}
	for _, p := range r.processes {
		outcome.Processes = append(outcome.Processes, p.Process)
	}
	if len(r.failures) > 0 {
		err = errors.Join(err, errors.New(strings.Join(r.failures, "\n")))
	}
	return outcome, err
}

func (r *run) inWorkspace(command *exec.Cmd, signals *signalWatch) error {
	if err := r.resolveOptions(); err != nil {
		return err
	}
	temporary, err := filepath.Abs(os.TempDir())
	if err != nil {
		return err
	}
	cache.Sweep(temporary, workspacePrefix+"*")
	workspace, err := cache.Claim(signals.beforeStart, filepath.Join(temporary, workspacePrefix+rand.Text()))
	if err != nil {
		return fmt.Errorf("cannot work in the temporary directory: %w", err)
	}
	defer workspace.Remove()
	command.Env = command.Environ()
	if err := os.Setenv("TMPDIR", workspace.Path); err != nil {
		return err
	}
	if err := r.prepare(signals.beforeStart, command, workspace.Path); err != nil {
		return err
	}
	socket, err := listen(workspace.Path)
	if err != nil {
		return err
	}
	var served sync.WaitGroup
	served.Go(func() { r.accept(signals.afterEnd, socket, &served) })
	r.listener.Starting()
	err = signals.run(command)
	socket.Close()
	// Processes that the command left running in the background are part of the run.
	served.Wait()
	if err == nil && signals.afterEnd.Err() != nil && command.ProcessState.Success() {
		return context.Cause(signals.afterEnd)
	}
	return err
}

// listen makes the workspace's socket. A socket's address holds only a short path, so it is named through a descriptor.
func listen(workspace string) (*net.UnixListener, error) {
	directory, err := os.Open(workspace)
	if err != nil {
		return nil, err
	}
	defer directory.Close()
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: fmt.Sprintf("/proc/self/fd/%d/socket", directory.Fd())})
	if err != nil {
		return nil, fmt.Errorf("cannot make a socket in %s: %w", workspace, err)
	}
	socket.SetUnlinkOnClose(false)
	return socket, nil
}

func (r *run) accept(ctx context.Context, socket *net.UnixListener, served *sync.WaitGroup) {
	// If accepting fails, an open socket would leave later processes waiting for ever.
	defer socket.Close()
	for {
		connection, err := socket.AcceptUnix()
		if err != nil {
			if !errors.Is(err, net.ErrClosed) {
				r.fail(err)
			}
			return
		}
		served.Go(func() {
			defer connection.Close()
			stop := context.AfterFunc(ctx, func() {
				// What the process has sent until now can still be read.
				_ = connection.CloseRead()
			})
			defer stop()
			p := &process{run: r, launched: map[*decode.Kernel]bool{}}
			if err := p.serve(ctx, connection); err != nil {
				r.fail(err)
			}
		})
	}
}

// fail makes the run end with an error, once the command has ended.
func (r *run) fail(err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	const maxFailures = 20
	if len(r.failures) < maxFailures && !slices.Contains(r.failures, err.Error()) {
		r.failures = append(r.failures, err.Error())
	}
}
