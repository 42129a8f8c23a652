package sweep

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/expect"
)

// fakeRun notes its options in the file "calls", fills its outputs with them, and runs the command.
const fakeRun = `#!/bin/sh
options= log=/dev/null
shift
while [ "$1" != -- ]; do
	case $1 in
	-stats) stats=$2; shift ;;
	-log) log=$2; shift ;;
	-files) shift ;;
	*) options="$options $1" ;;
	esac
	shift
done
shift
options=${options# }
printf '%s\n' "$options" >>calls
printf '%s %s\n' "${GPGPUSIM_ROOT##*/}" "$options" >"$log"
printf '{"processes": [{"program": "%s"}]}\n' "$(cat started 2>/dev/null || echo "$1")" >"$stats"
export options
exec "$@"
`

// fakeApp prints its arguments, and fails if the file "bad" has its options.
const fakeApp = `#!/bin/sh
printf '[%s]' "$@"
! grep -sqxe "$options" bad
`

const build = "/lib/gcc/cuda-12080/release/libcudart.so"

// enter makes the working directory one with a program, two simulators and a configuration.
func enter(t *testing.T) {
	t.Chdir(expect.DirectoryWith(t, "it's here/tool", fakeRun, "it's here/app", fakeApp) + "/it's here")
	write(t, "sim"+build, "stock", "other"+build, "changed", "data", "1 2 3", "extra/file", "1",
		"sim/configs/tested-cfgs/SM75/gpgpusim.config", "-a 1",
		"mine/gpgpusim.config", "-config more.config # -config unread\n",
		"mine/more.config", `-inter_config_file "the net.icnt"`, "mine/the net.icnt", "k = 2", "mine/unread", "",
		"typed.config", "-b 2", "card.gpu", "big", "code/a.ptxplus", "ret;")
	t.Setenv("GPGPUSIM_ROOT", "sim")
	t.Setenv("GPGPUSIM_CONFIG", "")
}

// write takes names and texts in turn.
func write(t *testing.T, files ...string) {
	t.Helper()
	for pair := range slices.Chunk(files, 2) {
		check(t, os.MkdirAll(filepath.Dir(pair[0]), 0o777))
		check(t, os.WriteFile(pair[0], []byte(pair[1]), 0o777))
	}
}

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, what string, got any, want string) {
	t.Helper()
	expect.Result(t, what, want, got, nil)
}

// plan takes a command line, for a sweep in the directory "out".
func plan(arguments ...string) (*Plan, error) {
	run := flag.NewFlagSet("run", flag.ContinueOnError)
	for _, name := range []string{"set", "gpu", "config", "code", "launches", "log", "profile", "stats", "files"} {
		run.String(name, "", "")
	}
	run.Bool("cold", false, "")
	run.Int("number", 0, "")
	tool, _ := filepath.Abs("tool")
	request := Request{Directory: "out", Tool: tool, Check: func([]string) error { return nil }}
	flags := flag.NewFlagSet("sweep", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	request.Define(flags, run)
	if err := flags.Parse(arguments); err != nil {
		return nil, err
	}
	request.Command, request.Program = flags.Args(), flags.Arg(0)
	return NewPlan(request)
}

func begin(t *testing.T, line string) *Work {
	t.Helper()
	p, err := plan(strings.Fields(line)...)
	check(t, err)
	w, err := p.Begin()
	check(t, err)
	t.Cleanup(w.Close)
	return w
}

// sweep runs a command line, and gives the options of the points that ran, in order.
func sweep(t *testing.T, line string) (string, error) {
	t.Helper()
	w := begin(t, line)
	defer w.Close()
	err := w.Run(t.Context(), 1, NewProgress(io.Discard, w))
	return calls(), err
}

func calls() string {
	defer os.Remove("calls")
	return strings.ReplaceAll(read("calls"), "\n", ";")
}

func mustSweep(t *testing.T, line string) string {
	t.Helper()
	ran, err := sweep(t, line)
	check(t, err)
	return ran
}
