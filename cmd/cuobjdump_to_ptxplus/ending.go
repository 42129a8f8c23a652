package main

import (
	"fmt"
	"os"
	"syscall"
)

// programEnded is how the command ended, for this process to end in the same way.
type programEnded struct {
	status int
	// signal is 0 unless one killed it.
	signal syscall.Signal
}

func endedBy(s os.Signal) programEnded {
	number := s.(syscall.Signal)
	return programEnded{128 + int(number), number}
}

func (e programEnded) Error() string { return fmt.Sprint("the program ended with status ", e.status) }

// imitate ends this process. Go would print a stack trace for some signals, so a shell replaces us and kills itself.
func (e programEnded) imitate() {
	if e.signal != 0 {
		script := fmt.Sprintf("ulimit -c 0; kill -%d $$", int(e.signal))
		_ = syscall.Exec("/bin/sh", []string{"sh", "-c", script}, nil)
	}
	os.Exit(e.status)
}
