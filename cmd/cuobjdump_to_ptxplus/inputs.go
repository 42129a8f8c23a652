package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/term"

	"cuobjdump_to_ptxplus/cmd/internal/program"
	"cuobjdump_to_ptxplus/lexer/source"
)

const (
	inputsDescription = `An INPUT is an executable, a library, a cubin, a fatbin, or a listing from
cuobjdump -elf -sass. The INPUT - is a listing on standard input.`
	archOfInputsUsage = "take only the machine code for `sm_NN`"
)

// translateInputs is program.Translate for a user who may be watching, and may interrupt.
func translateInputs(request program.Request, use func(program.Module) error) error {
	ctx := context.Background()
	// A signal cannot end a read of standard input, so it keeps its usual effect there.
	if !slices.Contains(request.Paths, program.StandardInput) {
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		// The first signal lets us remove our temporary files. A second one ends the process.
		context.AfterFunc(ctx, stop)
	}
	display := progress{start: time.Now(), visible: term.IsTerminal(int(os.Stderr.Fd()))}
	listed, omitted := 0, 0
	err := program.Translate(ctx, request, func(m program.Module) error {
		listed += len(m.List.Kernels)
		omitted += len(m.List.Omitted)
		display.show(listed)
		return use(m)
	})
	display.erase()
	switch {
	case err != nil || omitted == 0:
		return err
	case listed == 0:
		return fmt.Errorf("%s: the SASS has none of the %d functions of the ELF text (is it cut short, "+
			"or did -fun match nothing?)", source.Printable(request.Paths[0]), omitted)
	}
	fmt.Fprintf(os.Stderr, "%s: the SASS has only %d of the %d functions of the ELF text, as after `cuobjdump -fun`\n",
		name, listed, listed+omitted)
	return nil
}

// progress is a line on the terminal, once the work has taken long.
type progress struct {
	start          time.Time
	visible, shown bool
}

func (p *progress) show(functions int) {
	if p.visible && time.Since(p.start) > time.Second {
		p.erase()
		fmt.Fprintf(os.Stderr, "%d functions read", functions)
		p.shown = true
	}
}

func (p *progress) erase() {
	if p.shown {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}
