package main

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"cuobjdump_to_ptxplus/cmd/internal/output"
	"cuobjdump_to_ptxplus/cmd/internal/report"
	"cuobjdump_to_ptxplus/lexer/source"
)

// watcher shows a run as it goes, and writes its figures.
type watcher struct {
	options  *runOptions
	terminal bool
	// changed wakes the goroutine that keeps the -stats file up to date, and ending ends it.
	changed, ending chan struct{}
	updater         sync.WaitGroup

	mutex   sync.Mutex
	summary *report.Summary
	// showing tells that the terminal has a text from Waiting.
	showing bool
}

func newWatcher(options *runOptions) *watcher {
	method := report.Method{
		Mode:       report.SASS,
		Functional: options.Functional,
		Scoreboard: options.Scoreboard,
		Cold:       options.Cold,
		Sampled:    options.Sample,
	}
	if options.PTX {
		method.Mode = report.PTX
	}
	w := &watcher{
		options:  options,
		terminal: term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb",
		changed:  make(chan struct{}, 1),
		ending:   make(chan struct{}),
		summary:  report.NewSummary(version(), method),
	}
	if options.stats != "" && !output.IsStream(options.stats) {
		w.updater.Go(w.updateStats)
	}
	return w
}

// updateStats rewrites the file after each launch. It rests between writes for ten times as long as one takes, so
// that its share of a run stays the same however many launches there are.
func (w *watcher) updateStats() {
	for {
		select {
		case <-w.ending:
			return
		case <-w.changed:
		}
		start := time.Now()
		// If the failure lasts, the final write reports it.
		_ = w.writeStats()
		select {
		case <-w.ending:
			return
		case <-time.After(10 * time.Since(start)):
		}
	}
}

func (w *watcher) writeStats() error {
	w.mutex.Lock()
	stats := w.summary.Stats()
	w.mutex.Unlock()
	return output.Update(w.options.stats, stats.WriteJSON)
}

// Starting replaces an earlier run's figures, which a killed job would otherwise seem to have left.
func (w *watcher) Starting() { w.wake() }

func (w *watcher) wake() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

func (w *watcher) Launched(process report.Process, launch report.Launch) {
	w.mutex.Lock()
	w.summary.Add(process, launch)
	w.mutex.Unlock()
	w.wake()
}

func (w *watcher) Progress(progress *report.Progress) {
	if progress == nil {
		w.Waiting("")
	} else {
		w.Waiting(progress.String())
	}
}

// Waiting shows a text after the cursor without moving that, so that a line which the program has begun stays whole.
func (w *watcher) Waiting(text string) {
	const erase, save, restore, noWrap, wrap = "\x1b[K", "\x1b7", "\x1b8", "\x1b[?7l", "\x1b[?7h"
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.terminal && (w.showing || text != "") {
		fmt.Fprint(os.Stderr, erase+save+noWrap+source.Printable(text)+wrap+restore)
	}
	w.showing = text != ""
}

// Notice prints a text once, and keeps it for -stats.
func (w *watcher) Notice(text string) {
	w.Waiting("")
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.summary.AddNotice(text) {
		fmt.Fprintln(os.Stderr, name+":", source.Printable(text))
	}
}

// finish prints the table and writes the files. The figures are whole if the command exited and nothing of ours failed.
func (w *watcher) finish(processes []report.Process, whole bool, exitStatus int) error {
	close(w.ending)
	w.updater.Wait()
	w.Waiting("")
	for _, process := range processes {
		w.summary.SetProcess(process)
	}
	if whole {
		w.summary.Finish(exitStatus)
	}
	reports := !w.options.Functional || w.options.Counted
	measured := len(w.summary.Stats().Launches) > 0
	if measured || whole && reports {
		w.summary.PrintKernels(os.Stderr)
	}
	w.summary.PrintRejections(os.Stderr)
	if whole && !measured && reports && w.options.Selection.Restricts() {
		fmt.Fprintln(os.Stderr, "-launches, -kernels and -ranges chose none of the program's launches")
	}
	for _, process := range processes {
		if process.CutShort {
			fmt.Fprintln(os.Stderr, source.Printable(process.Program), "was cut short at a limit of the configuration")
		}
		if process.Files != "" {
			fmt.Fprintln(os.Stderr, "the simulator's files are in", source.Printable(process.Files))
		}
	}
	var failures []error
	if w.options.stats != "" {
		failures = append(failures, w.writeStats())
	}
	if w.options.Profile {
		if measured {
			w.summary.PrintHotLines(os.Stderr)
		}
		failures = append(failures, output.Write(w.options.profile, w.summary.Profile().Write))
	}
	return errors.Join(failures...)
}
