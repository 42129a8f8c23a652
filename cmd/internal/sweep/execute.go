package sweep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// Listener hears of points, by their indexes. Its functions are called from several goroutines.
type Listener interface {
	Started(index int)
	// Ended gets nil if the point succeeded. It is not called for one that was interrupted.
	Ended(index int, failure error)
}

// Run runs the pending points, some at a time, until all have ended or the context does.
func (w *Work) Run(ctx context.Context, jobs int, listener Listener) error {
	var group errgroup.Group
	group.SetLimit(jobs)
	var failed atomic.Int64
	for _, index := range w.Pending {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			listener.Started(index)
			failure := w.runPoint(ctx, w.Points[index])
			if failure != nil && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if failure != nil {
				failed.Add(1)
			}
			listener.Ended(index, failure)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if failed.Load() > 0 {
		return fmt.Errorf("%d of %d points failed; the same command tries them again", failed.Load(), len(w.Points))
	}
	return nil
}

// runPoint does what a point's printed command does.
func (w *Work) runPoint(ctx context.Context, point Point) error {
	if err := w.digests.verify(point.inputs); err != nil {
		return err
	}
	for _, name := range []string{statusName, statsName} {
		if err := os.Remove(w.path(point, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	printed, err := os.Create(w.path(point, outputName))
	if err != nil {
		return err
	}
	defer printed.Close()
	command := exec.CommandContext(ctx, w.tool, append([]string{"run"}, w.arguments(point)...)...)
	command.Stdout, command.Stderr = printed, printed
	command.Env = command.Environ()
	for name, value := range point.Environment {
		command.Env = append(command.Env, name+"="+value)
	}
	status, err := runInGroup(ctx, command)
	if err != nil {
		return err
	}
	// An input that changed meanwhile may or may not have been used.
	if err := w.digests.verify(point.inputs); err != nil {
		return err
	}
	if err := os.WriteFile(w.path(point, statusName), fmt.Appendln(nil, status), 0o666); err != nil {
		return err
	}
	return w.Failure(point)
}

// runInGroup gives the status as a shell would. When the context ends, so does all that the command has started.
func runInGroup(ctx context.Context, command *exec.Cmd) (int, error) {
	// The signal at a parent's death belongs to the thread that starts the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	command.SysProcAttr = ownGroup()
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
	// run needs a moment to remove its temporary files.
	command.WaitDelay = 5 * time.Second
	if err := command.Start(); err != nil {
		return 0, err
	}
	err := command.Wait()
	// A program may answer the signal with status 0, which does not make its figures whole.
	if ctx.Err() != nil {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		return 0, context.Cause(ctx)
	}
	if command.ProcessState == nil {
		return 0, err
	}
	status := command.ProcessState.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return status.ExitStatus(), nil
}
