package sweep

import (
	"bufio"
	"context"
	"debug/elf"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"cuobjdump_to_ptxplus/cmd/internal/expect"
)

func TestOnlyFailedAndNewPointsRunAgain(t *testing.T) {
	enter(t)
	const axis = "-set a=1 -set a=2 -set a=3"
	write(t, "bad", "-set a=2")
	ran, err := sweep(t, axis+" ./app")
	equal(t, "first", ran, "-set a=1;-set a=2;-set a=3;")
	expect.Result(t, "first", "error: 1 of 3 points failed", nil, err)
	check(t, os.Remove("bad"))
	equal(t, "second", mustSweep(t, axis+" ./app"), "-set a=2;")
	equal(t, "third", mustSweep(t, axis+" ./app"), "")
	equal(t, "longer", mustSweep(t, "-set a=0 "+axis+" ./app"), "-set a=0;")
	write(t, "out/2/stats.json", `{"cut`)
	equal(t, "damaged", mustSweep(t, axis+" ./app"), "-set a=1;")
}

func TestChangedFiles(t *testing.T) {
	for _, c := range []struct {
		line, file string
		again      bool
	}{
		{"./app", "app", true},
		{"./app", "tool", true},
		{"./app", "sim" + build, true},
		{"./app", "sim/configs/tested-cfgs/SM75/gpgpusim.config", true},
		{"./app", "gpgpusim.config", true},
		{"-config SM75 ./app", "sim/configs/tested-cfgs/SM75/gpgpusim.config", true},
		{"-config mine ./app", "mine/gpgpusim.config", true},
		{"-config mine ./app", "mine/more.config", true},
		{"-config mine ./app", "mine/the net.icnt", true},
		{"-set config=typed.config ./app", "typed.config", true},
		{"-set some_file=data ./app", "data", true},
		{"-gpu card.gpu ./app", "card.gpu", true},
		{"-code code ./app", "code/a.ptxplus", true},
		{"-simulator other ./app", "other" + build, true},
		{"./app data", "data", true},
		{"./app --in=data", "data", true},
		{"-input extra ./app", "extra/new", true},
		{"-config mine ./app", "mine/unread", false},
		{"./app", "other" + build, false},
		{"-ignore data ./app data", "data", false},
	} {
		t.Run(c.file, func(t *testing.T) {
			enter(t)
			mustSweep(t, c.line)
			write(t, c.file, read(c.file)+"\n# changed\n")
			if again := mustSweep(t, c.line) != ""; again != c.again {
				t.Errorf("%s: whether the point ran again is %v", c.line, again)
			}
		})
	}
}

func TestChangedCommandLines(t *testing.T) {
	enter(t)
	lines := []string{"./app", "./app 1", "-cold ./app", "-set a=1 ./app", "-log l ./app", "-simulator other ./app"}
	for _, line := range lines {
		equal(t, line, strings.Count(mustSweep(t, line), ";"), "1")
	}
	// The earlier results are still there, and writing a file again does not change it.
	write(t, "app", fakeApp)
	for _, line := range lines {
		equal(t, line, mustSweep(t, line), "")
	}
}

func TestTheChangeIsNamed(t *testing.T) {
	enter(t)
	mustSweep(t, "-set a=1 -set a=2 ./app data")
	write(t, "data", "4 5 6")
	notices := strings.Join(begin(t, "-set a=1 -set a=2 ./app data").Notices, "\n")
	if !strings.Contains(notices, "/data changed, so 2 of the earlier points") {
		t.Error(notices)
	}
}

func TestProgramThatAScriptStarts(t *testing.T) {
	enter(t)
	write(t, "started", "./inner", "inner", "old")
	mustSweep(t, "./app")
	equal(t, "unchanged", mustSweep(t, "./app"), "")
	// This stands for a program that is rebuilt after the point has run.
	longAgo := time.Unix(1e9, 0)
	check(t, os.Chtimes("out/1/inputs.sha256", longAgo, longAgo))
	equal(t, "rebuilt", mustSweep(t, "./app"), ";")
	check(t, os.Remove("inner"))
	equal(t, "gone", mustSweep(t, "./app"), ";")
}

func TestChangeDuringASweep(t *testing.T) {
	enter(t)
	write(t, "app", "#!/bin/sh\necho 4 >>data\n")
	ran, err := sweep(t, "-set a=1 -set a=2 ./app data")
	equal(t, "runs", ran, "-set a=1;")
	expect.Result(t, "sweep", "error: 2 of 2 points failed", nil, err)
}

func TestInterruptEndsAllProcesses(t *testing.T) {
	enter(t)
	check(t, syscall.Mkfifo("pipe", 0o600))
	// The program answers the signal with success, and its child ignores it. Both hold the pipe open.
	write(t, "app", `#!/bin/sh
[ -p pipe ] && [ "$options" = "-set a=2" ] || exit 0
exec >pipe
trap 'exit 0' TERM
(trap '' TERM; echo ready; exec sleep 3600) &
wait
`)
	const line = "-set a=1 -set a=2 -set a=3 ./app"
	w := begin(t, line)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- w.Run(ctx, 1, NewProgress(io.Discard, w)) }()
	pipe, err := os.Open("pipe")
	check(t, err)
	defer pipe.Close()
	_, err = bufio.NewReader(pipe).ReadString('\n')
	check(t, err)
	cancel()
	_, err = io.ReadAll(pipe)
	check(t, err)
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the sweep ended with %v", err)
	}
	equal(t, "before", calls(), "-set a=1;-set a=2;")
	w.Close()
	check(t, os.Remove("pipe"))
	equal(t, "resumed", mustSweep(t, line), "-set a=2;-set a=3;")
}

func TestLibrariesAreInputs(t *testing.T) {
	shell, err := elf.Open("/bin/sh")
	if err != nil {
		t.Skip("the shell is not an ELF file")
	}
	defer shell.Close()
	needed, _ := shell.ImportedLibraries()
	if len(needed) == 0 {
		t.Skip("the shell has no libraries")
	}
	enter(t)
	t.Setenv("LD_LIBRARY_PATH", "libraries")
	folderWith := func(library string) string {
		write(t, "libraries/"+needed[0], library)
		p, err := plan("/bin/sh")
		check(t, err)
		return p.Points[0].Folder
	}
	if folderWith("old") == folderWith("new") {
		t.Error("a point keeps its folder when a library changes")
	}
}
