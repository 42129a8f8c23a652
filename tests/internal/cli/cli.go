// Package cli builds our command, and runs it and other programs as a user would.
package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/must"
)

// Scratch is a directory for what several tests share.
var Scratch string

// Main is the TestMain of each package that runs our command.
func Main(m *testing.M) {
	Scratch = must.Get(os.MkdirTemp("", "ptxplus-tests-"))
	defer os.RemoveAll(Scratch)
	m.Run()
}

// Tool runs a program that has to succeed, and returns its standard output.
func Tool(name string, args ...string) string {
	var complaint strings.Builder
	command := exec.Command(name, args...)
	command.Stderr = &complaint
	out, err := command.Output()
	if err != nil {
		panic(fmt.Sprintf("%s: %v\n%s", command, err, &complaint))
	}
	return string(out)
}

// Binary is the path of our command.
var Binary = sync.OnceValue(func() string {
	// go test runs a test again only if a file that it has looked at changes.
	for _, directory := range []string{"cmd", "emit", "instlist", "lexer", "parser"} {
		must.Do(filepath.Walk(filepath.Join("../..", directory), func(_ string, _ os.FileInfo, err error) error {
			return err
		}))
	}
	path := filepath.Join(Scratch, "cuobjdump_to_ptxplus")
	build := exec.Command("go", "build", "-o", path, "../../cmd/cuobjdump_to_ptxplus")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	must.Do(build.Run())
	return path
})

// Outcome is how a process has ended, and what it printed.
type Outcome struct {
	Status         int
	Stdout, Stderr string
}

// Finish runs a command to its end.
func Finish(command *exec.Cmd) Outcome {
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		panic(err)
	}
	return Outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Run runs our command in a directory.
func Run(directory string, args ...string) Outcome {
	command := exec.Command(Binary(), args...)
	command.Dir = directory
	return Finish(command)
}

// Shell runs a script in which "$0" is our command.
func Shell(directory, script string) Outcome {
	command := exec.Command("sh", "-c", script, Binary())
	command.Dir = directory
	return Finish(command)
}

// Succeeded ends the test unless the status is 0.
func (o Outcome) Succeeded(t testing.TB) Outcome {
	t.Helper()
	if o.Status != 0 {
		t.Fatalf("exit status %d\n%s\nafter the output %.3000q", o.Status, o.Stderr, o.Stdout)
	}
	return o
}

// Failed expects a status, and each of the parts in the message.
func (o Outcome) Failed(t testing.TB, status int, parts ...string) {
	t.Helper()
	if o.Status != status {
		t.Errorf("exit status %d, want %d\n%s", o.Status, status, o.Stderr)
	}
	expect.Contains(t, o.Stderr, parts...)
}

// Setting returns an environment variable, and skips the test without it.
func Setting(t testing.TB, variable, what string) string {
	if os.Getenv(variable) == "" {
		t.Skipf("skipped: %s has to name %s", variable, what)
	}
	return os.Getenv(variable)
}
