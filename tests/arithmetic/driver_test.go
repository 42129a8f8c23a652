// Package arithmetic tests the library's C++ arithmetic against math/big, wherever there is a C++ compiler.
package arithmetic

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/cxx"
)

func TestMain(m *testing.M) { cli.Main(m) }

// buildDriver compiles the arithmetic with a program that calls it for each line of its input.
func buildDriver(t *testing.T) string {
	driver := filepath.Join(t.TempDir(), "driver")
	cxx.Compile(t, cxx.Library("arithmetic/*.cc")+cxx.Tests("arithmetic.cc"), "-o", driver)
	return driver
}

// calls collects lines for the driver, each with the test of its answer.
type calls struct {
	lines  []string
	checks []func(got uint64) (want string, ok bool)
}

// expect asks for a call that must give these bits.
func (c *calls) expect(want uint64, arguments ...any) {
	c.accept(func(got uint64) (string, bool) { return strconv.FormatUint(want, 16), got == want }, arguments...)
}

// expectNumber is expect for a result in a format. Which NaN a double is depends on the operands' payloads.
func (c *calls) expectNumber(f format, want uint64, arguments ...any) {
	c.accept(func(got uint64) (string, bool) {
		bothNaN := f.decode(got) == nil && f.decode(want) == nil
		return strconv.FormatUint(want, 16), got == want || bothNaN && f == f64
	}, arguments...)
}

func (c *calls) accept(check func(got uint64) (want string, ok bool), arguments ...any) {
	var line []byte
	for _, argument := range arguments {
		switch argument.(type) {
		case string, fmt.Stringer:
			line = fmt.Append(line, argument, " ")
		default:
			line = fmt.Appendf(line, "%x ", argument)
		}
	}
	c.lines = append(c.lines, string(line))
	c.checks = append(c.checks, check)
}

func (c *calls) run(t *testing.T, driver string) {
	command := exec.Command(driver)
	command.Stdin = strings.NewReader(strings.Join(c.lines, "\n"))
	output, err := command.Output()
	answers := strings.Fields(string(output))
	if err != nil || len(answers) != len(c.lines) || len(answers) == 0 {
		t.Fatalf("%d answers to %d calls: %v", len(answers), len(c.lines), err)
	}
	wrong := 0
	for i, answer := range answers {
		got, err := strconv.ParseUint(answer, 16, 64)
		if want, ok := c.checks[i](got); err != nil || !ok {
			t.Errorf("%sgives %s, want %s", c.lines[i], answer, want)
			wrong++
		}
		if wrong == 10 {
			t.FailNow()
		}
	}
	t.Log(len(answers), "calls")
}
