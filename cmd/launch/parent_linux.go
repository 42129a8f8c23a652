package launch

import "syscall"

// dieWithParent keeps a killed run from leaving its simulation behind.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
