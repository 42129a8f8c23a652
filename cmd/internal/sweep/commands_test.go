package sweep

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/expect"
)

func printed(t *testing.T, arguments ...string) (*Work, []string) {
	t.Helper()
	if _, err := exec.LookPath("sha256sum"); err != nil {
		t.Skip("the printed commands need sha256sum")
	}
	p, err := plan(arguments...)
	check(t, err)
	lines, err := p.Commands()
	check(t, err)
	w, err := p.Begin()
	check(t, err)
	w.Close()
	return w, lines
}

// elsewhere runs a script as a cluster might: in another directory, and without our environment.
func elsewhere(t *testing.T, script string) error {
	shell := exec.Command("sh", "-c", script)
	shell.Dir, shell.Env = t.TempDir(), []string{"PATH=" + os.Getenv("PATH")}
	return shell.Run()
}

func TestPrintedCommands(t *testing.T) {
	enter(t)
	write(t, `back\slash`, "an input")
	arguments := []string{"-gpu", "A100", "-gpu", "$(touch x) 'b'", "-log", "log",
		"./app", "a b", "", "*", "`id`;é", `back\slash`}
	w, lines := printed(t, arguments...)
	equal(t, "runs while printing", calls(), "")
	expect.Result(t, "before", "error: has not run", nil, w.Failure(w.Points[0]))
	check(t, elsewhere(t, strings.Join(lines, "\n")))
	equal(t, "log 1", read("out/1/log"), "sim -gpu A100\n")
	equal(t, "log 2", read("out/2/log"), "sim -gpu $(touch x) 'b'\n")
	equal(t, "arguments", read("out/2/output.txt"), "[a b][][*][`id`;é][back\\slash]")
	w, _ = printed(t, arguments...)
	equal(t, "pending", w.Pending, "[]")
}

func TestPrintedCommandThatFails(t *testing.T) {
	enter(t)
	write(t, "bad", "-set a=1")
	w, lines := printed(t, "-set", "a=1", "./app")
	expect.Result(t, "line", "error: exit status 1", nil, elsewhere(t, lines[0]))
	expect.Result(t, "point", "error: failed with status 1", nil, w.Failure(w.Points[0]))
}

func TestPrintedCommandAfterAChange(t *testing.T) {
	enter(t)
	w, lines := printed(t, "./app")
	check(t, elsewhere(t, lines[0]))
	equal(t, "first", calls(), ";")
	write(t, "sim"+build, "rebuilt")
	expect.Result(t, "line", "error: exit status 1", nil, elsewhere(t, lines[0]))
	equal(t, "second", calls(), "")
	check(t, w.Failure(w.Points[0]))
}

func TestNewlineCannotBePrinted(t *testing.T) {
	enter(t)
	p, err := plan("./app", "two\nlines")
	check(t, err)
	_, err = p.Commands()
	expect.Result(t, "commands", "error: cannot be written on one line", nil, err)
}
