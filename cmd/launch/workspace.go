package launch

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"cuobjdump_to_ptxplus/lexer/source"
)

//go:embed shim/shim.cc
var shimSource string

// The files of a workspace's folder. shim.cc knows these names too.
const (
	shimName      = "libcudart.so.12"
	logName       = "log"
	namesName     = "names"
	failureName   = "failure"
	lineStatsName = "lines"
)

// Options say how to simulate.
type Options struct {
	// Config is a folder, or the name of one of the simulator's tested
	// configurations. Empty means the working folder's, else the nearest tested one.
	Config     string
	Functional bool
}

// Workspace is a private folder in which the simulator finds its code.
type Workspace struct {
	folder  string
	code    *Code
	options Options
}

// Prepare sets up a workspace. The caller closes it.
func (s *Simulator) Prepare(code *Code, options Options) (*Workspace, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("GPGPU-Sim with CUDA 12 runs only on Linux")
	}
	config, err := s.configFolder(options.Config, code.Arch)
	if err != nil {
		return nil, err
	}
	parent, err := filepath.Abs(os.TempDir())
	if err != nil || strings.ContainsAny(parent, ": \t\n$") {
		return nil, fmt.Errorf("a library cannot be preloaded from %s; set TMPDIR to a folder without spaces, colons or dollar signs", parent)
	}
	folder, err := os.MkdirTemp(parent, "ptxplus-")
	if err != nil {
		return nil, err
	}
	workspace := &Workspace{folder, code, options}
	if err := errors.Join(configure(config, folder, code.Arch.Tesla() && !code.IsPTX), workspace.writeCode(), workspace.buildShim(s)); err != nil {
		workspace.Close()
		return nil, err
	}
	return workspace, nil
}

// Close removes the workspace's folder.
func (s *Workspace) Close() { os.RemoveAll(s.folder) }

func (s *Workspace) path(name string) string { return filepath.Join(s.folder, name) }

func (s *Workspace) fileName(i int) string { return fmt.Sprintf("m.%06d.%s.ptx", i, s.code.Arch) }

// writeCode writes the code, and the answers that the simulator expects of cuobjdump and ptxas.
func (s *Workspace) writeCode() error {
	var list, resources, names strings.Builder
	var failures []error
	write := func(name, text string) { failures = append(failures, os.WriteFile(s.path(name), []byte(text), 0o777)) }
	for i, file := range s.code.Files {
		fmt.Fprintf(&list, "PTX file %d: %s\n", i+1, s.fileName(i))
		write(s.fileName(i), string(file.Text))
	}
	for _, k := range s.code.Kernels {
		fmt.Fprintf(&names, "%s %s\n", k.Name, source.Printable(k.Refusal))
		if k.Refusal == "" {
			fmt.Fprintf(&resources, "ptxas info : Compiling entry function '%s' for '%s'\nptxas info : Used %d registers, %d bytes smem, %d bytes lmem\n",
				k.Name, s.code.Arch, max(k.Regs, 1), k.SharedSize, k.LocalSize)
		}
	}
	for _, v := range s.code.Variables {
		fmt.Fprintf(&names, "%s %d\n", v.Name, v.Address)
	}
	failures = append(failures, os.Mkdir(s.path("bin"), 0o777))
	// The simulator takes a checksum of the program, which it knows by this name.
	write("app", "")
	write("list", list.String())
	write("resources", resources.String())
	write(namesName, names.String())
	write("bin/cuobjdump", "#!/bin/sh\n[ \"$1\" != -lptx ] || cat list\n")
	// It is asked once for each file, but one answer does for all.
	write("bin/ptxas", "#!/bin/sh\ncat resources >&2\n: >resources\n")
	return errors.Join(failures...)
}

func (s *Workspace) buildShim(simulator *Simulator) error {
	err := errors.Join(
		os.WriteFile(s.path("shim.cc"), []byte(shimSource), 0o666),
		os.WriteFile(s.path("version"), []byte(shimName+" { global: cuda*; __cuda*; local: *; };\n"), 0o666),
		os.Symlink(simulator.Library, s.path("libcudart.so")))
	if err != nil {
		return err
	}
	if compiled, found := simulator.shims.Load(s.code.Arch); found {
		return os.WriteFile(s.path(shimName), compiled.([]byte), 0o777)
	}
	compiler := append(strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CXX")), "c++")),
		"-std=c++17", "-shared", "-fPIC", "-o", shimName, "shim.cc", fmt.Sprint("-DARCH=", int(s.code.Arch)),
		"-Wl,-soname,"+shimName+",--version-script=version,-rpath,$ORIGIN,--no-as-needed", "libcudart.so", "-ldl")
	command := exec.Command(compiler[0], compiler[1:]...)
	command.Dir = s.folder
	if complaint, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot compile the library that connects a program to the simulator (set CXX to the compiler that built it): %w\n%s", err, complaint)
	}
	compiled, err := os.ReadFile(s.path(shimName))
	if err == nil {
		simulator.shims.Store(s.code.Arch, compiled)
	}
	return err
}

// Run runs a program to its end. The error is an *exec.ExitError if the program
// itself failed, and another if the simulation did.
func (s *Workspace) Run(command *exec.Cmd) error {
	mode := map[bool]string{true: "1", false: "0"}[s.options.Functional]
	command.Env = append(command.Environ(), "PTXPLUS_WORKSPACE="+s.folder, "PTXPLUS_FUNCTIONAL="+mode,
		"LD_PRELOAD="+strings.TrimSpace(s.path(shimName)+" "+os.Getenv("LD_PRELOAD")))
	command.SysProcAttr = dieWithParent()
	signals := make(chan os.Signal, 8)
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM} {
		// Under nohup, the program has to inherit the ignoring.
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	defer close(signals)
	defer signal.Stop(signals)
	// The parent-death signal belongs to the thread that starts the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := command.Start(); err != nil {
		return err
	}
	go func() {
		for sig := range signals {
			_ = command.Process.Signal(sig)
		}
	}()
	err := command.Wait()
	if reason, readErr := os.ReadFile(s.path(failureName)); readErr == nil {
		return s.explain(string(reason))
	}
	return err
}

// CopyLog writes what the simulator has printed.
func (s *Workspace) CopyLog(w io.Writer) error {
	log, err := os.Open(s.path(logName))
	if err != nil {
		return err
	}
	defer log.Close()
	_, err = io.Copy(w, log)
	return err
}

// explain words a failure. The shim gives a reason, or none if the simulator gave up by itself.
func (s *Workspace) explain(reason string) error {
	if reason != "" {
		return errors.New(reason)
	}
	const shown = 8
	var log strings.Builder
	_ = s.CopyLog(&log)
	lines := strings.Split(strings.TrimSpace(log.String()), "\n")
	lines = lines[max(0, len(lines)-shown):]
	for i, text := range lines {
		lines[i] = source.Printable(text)
		var file, number int
		if _, err := fmt.Sscanf(text, "GPGPU-Sim PTX: ERROR (m.%d."+s.code.Arch.String()+".ptx:%d) instruction \"trap\"", &file, &number); err != nil {
			continue
		}
		if line := s.code.line(file, number); line.Inst != nil {
			place := fmt.Sprintf("%#x", line.Inst.PC)
			if frame := line.Function.Frames(int(line.Inst.PC))[0]; frame.File != "" {
				place += fmt.Sprintf(" (%s:%d)", source.Printable(frame.File), frame.Line)
			}
			return fmt.Errorf("kernel %s hit a trap or a failed assertion at %s", line.Kernel, place)
		}
	}
	return fmt.Errorf("the simulator stopped; -log keeps all of its output, which ends:\n  %s", strings.Join(lines, "\n  "))
}

func (c *Code) line(file, number int) Line {
	if file < 0 || file >= len(c.Files) || number < 1 || number > len(c.Files[file].Lines) {
		return Line{}
	}
	return c.Files[file].Lines[number-1]
}
