package run

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// start ties the command's life to ours, so that a killed run leaves no simulation behind. It also fixes the
// command's addresses where the system allows that, since those of registered host memory reach the caches.
func start(command *exec.Cmd) error {
	const query, noRandomAddresses = 0xffffffff, 0x0040000
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	personality, _, failure := syscall.RawSyscall(syscall.SYS_PERSONALITY, query, 0, 0)
	if failure == 0 {
		_, _, _ = syscall.RawSyscall(syscall.SYS_PERSONALITY, personality|noRandomAddresses, 0, 0)
		defer syscall.RawSyscall(syscall.SYS_PERSONALITY, personality, 0, 0)
	}
	return command.Start()
}

// inForeground reports whether what is typed at a terminal reaches our process group.
func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetUint32(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && int(group) == unix.Getpgrp()
}
