package run

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"syscall"
)

var (
	endingSignals = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}
	passedSignals = append([]os.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM}, endingSignals...)

	errInterrupted = errors.New("interrupted")
)

// signalWatch passes signals to the command while that runs. At other times they cut our own work short.
type signalWatch struct {
	// beforeStart ends at a signal before the command has started.
	beforeStart context.Context
	// afterEnd ends at a signal after the command has ended, or when the command has failed after one.
	afterEnd context.Context

	signals                 chan os.Signal
	cancelBefore, cancelEnd context.CancelCauseFunc

	mutex   sync.Mutex
	command *os.Process
	ended   bool
	ending  os.Signal
}

func watchSignals() *signalWatch {
	w := &signalWatch{signals: make(chan os.Signal, len(passedSignals))}
	w.beforeStart, w.cancelBefore = context.WithCancelCause(context.Background())
	w.afterEnd, w.cancelEnd = context.WithCancelCause(context.Background())
	for _, s := range passedSignals {
		// A signal that we ignore, as under nohup, has to stay ignored in the command.
		if !signal.Ignored(s) {
			signal.Notify(w.signals, s)
		}
	}
	go func() {
		for s := range w.signals {
			w.receive(s)
		}
	}()
	return w
}

func (w *signalWatch) receive(s os.Signal) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.command != nil && !w.ended {
		// What is typed at a terminal has reached the command already.
		typed := (s == syscall.SIGINT || s == syscall.SIGQUIT) && inForeground()
		if !typed {
			_ = w.command.Signal(s)
		}
	}
	if !slices.Contains(endingSignals, s) {
		return
	}
	w.ending = s
	w.cancelBefore(errInterrupted)
	if w.ended {
		w.cancelEnd(errInterrupted)
	}
}

// run runs the command to its end, unless there has been a signal already.
func (w *signalWatch) run(command *exec.Cmd) error {
	// The parent-death signal and the personality that start sets belong to one thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	w.mutex.Lock()
	err := context.Cause(w.beforeStart)
	if err == nil {
		err = start(command)
	}
	w.command = command.Process
	w.mutex.Unlock()
	if err != nil {
		return err
	}
	err = command.Wait()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.ended = true
	if w.ending != nil && err != nil {
		w.cancelEnd(errInterrupted)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return nil
	}
	return err
}

func (w *signalWatch) last() os.Signal {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.ending
}

// stop ends the contexts. It leaves the signals caught, so that a second Ctrl-C cannot cut the figures short.
func (w *signalWatch) stop() {
	w.cancelBefore(nil)
	w.cancelEnd(nil)
}
