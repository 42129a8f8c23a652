// Package run runs a command's CUDA code, alone or on the user's own GPGPU-Sim.
//
// Our library is preloaded into every process of the command, in place of NVIDIA's. At a process's first CUDA call it
// connects to Run, which translates and decodes the device code that it sends, and collects its log and its figures.
package run

import (
	"cmp"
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
	"cuobjdump_to_ptxplus/cmd/internal/library"
	"cuobjdump_to_ptxplus/cmd/internal/report"
	"cuobjdump_to_ptxplus/instlist"
)

// Options say how to simulate. The zero value times every launch of the newest machine code.
type Options struct {
	// Arch is 0 if each process's first device code decides it.
	Arch instlist.Arch
	// GPU is the name of one of ours, or a file. It excludes Config.
	GPU string
	// Config is a directory, or the name of one of the simulator's tested configurations. Empty means the working
	// directory's, or else the default for the architecture.
	Config     string
	Overrides  []gpu.Option
	Functional bool
	PTX        bool
	Scoreboard bool
	Cold       bool
	Sample     bool
	// Counted asks for the figures of a run without timing, and Profile for those of each instruction.
	Counted, Profile bool
	// Selection picks the launches to time and to trace.
	Selection Selection
	// Code is a directory of PTXPlus to run in place of our own translation.
	Code string
	// Log is a file for the simulator's own output, and Trace a directory for traces. Files is where to make a
	// directory for the files that a configuration asks for.
	Log, Trace, Files string
}

func (o *Options) needsSimulator() bool { return !o.Functional || o.PTX }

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
	// modules has a function that returns each PTXPlus file, by its path.
	modules sync.Map
	// chosen is nil if the architecture decides the configuration.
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
		return Outcome{}, fmt.Errorf(
			"%w\n`run -functional` works without it, and gives results and instruction counts",
			err,
		)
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
	if err := r.readOptions(); err != nil {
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

func (r *run) readOptions() (err error) {
	if r.GPU != "" {
		r.chosen, err = r.catalog.Named(r.GPU)
	} else {
		r.chosen, err = r.catalog.Chosen(r.Config)
	}
	if err != nil {
		return err
	}
	if r.GPU != "" {
		r.Arch = cmp.Or(r.Arch, r.chosen.Arch())
	}
	if r.Overrides, err = gpu.UserOptions(r.Overrides); err != nil {
		return err
	}
	if !r.needsSimulator() {
		if err := r.catalog.CheckNames(r.Overrides); err != nil {
			return err
		}
	}
	if r.Files, err = filepath.Abs(r.Files); err != nil {
		return err
	}
	if r.Code != "" {
		r.edited, err = devicecode.ReadEdited(r.Code)
	}
	return err
}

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

// listen makes the workspace's socket. Its address is too short for some paths, so it goes through a descriptor.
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
	// Otherwise a process would wait for an answer for ever.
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
