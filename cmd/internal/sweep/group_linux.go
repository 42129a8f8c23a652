package sweep

import "syscall"

// ownGroup also ties a point's life to ours, so that a killed sweep leaves no simulation behind.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}
