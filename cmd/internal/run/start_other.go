//go:build !linux

package run

import "os/exec"

// Programs run only on Linux. These let the rest of the program be built elsewhere.

func start(command *exec.Cmd) error { return command.Start() }

func inForeground() bool { return false }
