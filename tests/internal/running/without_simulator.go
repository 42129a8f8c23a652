//go:build !simulator

package running

import "os"

// HasSimulator tells that the suite may time its programs.
const HasSimulator = false

// The suite has to show what works without a simulator, even on a host that has one.
func init() { os.Unsetenv("GPGPUSIM_ROOT") }
