//go:build cuda || simulator

package run

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// workplace is a directory with an awkward name that holds the program "my app", and a private temporary directory.
type workplace struct{ directory, temporary string }

func newWorkplace(t *testing.T) workplace {
	app := nvcc.Compile(t, 75, "process.cu")
	w := workplace{filepath.Join(t.TempDir(), "a b;$(touch x)'\""), t.TempDir()}
	must.Do(os.Mkdir(w.directory, 0o777))
	must.Do(os.WriteFile(w.directory+"/my app", []byte(files.Read(app)), 0o777))
	t.Cleanup(func() { expect.Files(t, w.temporary) })
	return w
}

func (w workplace) run(args ...string) *exec.Cmd {
	command := exec.Command(cli.Binary(), append([]string{"run"}, args...)...)
	command.Dir, command.Env = w.directory, append(os.Environ(), "TMPDIR="+w.temporary)
	return command
}

func TestRunBehavesAsTheProgram(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	command := w.run("-functional", "./my app", "write", "two words", "-h", "")
	command.Stdin = strings.NewReader("41")
	usage := cli.Tool(nvcc.Tool("cuobjdump"), "-res-usage", w.directory+"/my app")
	registers := regexp.MustCompile(`increment\w*:\s+REG:(\d+)`).FindStringSubmatch(usage)[1]
	want := cli.Outcome{
		Stdout: "value 42, 30 multiprocessors, " + registers + " registers\n",
		Stderr: "[two words][-h][]",
	}
	if got := cli.Finish(command); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	expect.Same(t, "relative.txt", "written", files.Read(w.directory+"/relative.txt"))
	expect.Files(t, w.directory, "my app", "relative.txt")
	cli.Finish(w.run("-functional", "./my app", "fail")).Failed(t, 42)
}

func TestRunPassesSignals(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	for action, signal := range map[string]syscall.Signal{"crash": syscall.SIGSEGV, "wait": syscall.SIGTERM} {
		command := w.run("-functional", "./my app", action)
		stdout := must.Get(command.StdoutPipe())
		must.Do(command.Start())
		must.Get(bufio.NewReader(stdout).ReadString('\n'))
		if action == "wait" {
			must.Do(command.Process.Signal(signal))
		}
		if err := command.Wait(); command.ProcessState.Sys().(syscall.WaitStatus).Signal() != signal {
			t.Errorf("%s ends with %v, want %v", action, err, signal)
		}
	}
}

func TestRunsSideBySide(t *testing.T) {
	running.NeedSimulator(t)
	t.Parallel()
	w := newWorkplace(t)
	var runs sync.WaitGroup
	for _, config := range []struct{ name, multiprocessors string }{{"SM7_QV100", "80"}, {running.SmallGPU(), "2"}} {
		runs.Go(func() {
			result := cli.Finish(w.run("-config", config.name, "./my app", "once"))
			expect.Contains(t, result.Stdout+result.Stderr, "value 1, "+config.multiprocessors+" multi", "increment")
		})
	}
	runs.Wait()
	expect.Files(t, w.directory, "my app")
}

func TestRunTakesTheConfigurationBesideIt(t *testing.T) {
	running.NeedSimulator(t)
	t.Parallel()
	w := newWorkplace(t)
	must.Do(os.CopyFS(w.directory, os.DirFS(running.SmallGPU())))
	expect.Contains(t, cli.Finish(w.run("-functional", "my app", "once")).Succeeded(t).Stdout, " 2 multiprocessors")
	const config = "/gpgpusim.config"
	expect.Same(t, config, files.Read(running.SmallGPU()+config), files.Read(w.directory+config))
}

func TestRunSaysWhatToDo(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	cli.Finish(w.run("-functional", "./my app", "refused")).Failed(t, 1, "untranslatable", "SR_PM0")
	cli.Finish(w.run("-functional", "-arch", "sm_90", "./my app", "once")).
		Failed(t, 1, "has machine code for sm_75", "nvcc -arch=sm_90")
	if running.HasSimulator {
		cli.Finish(w.run("-ptx", "./my app", "once")).Failed(t, 1, "has no PTX")
	}
	cli.Finish(w.run("-functional", "-config", "GTX9000", "./my app")).Failed(t, 1, "SM6_TITANX")
	cli.Finish(w.run("-functional", "-stats", "absent/stats.json", "./my app")).Failed(t, 1, "cannot write")
}
