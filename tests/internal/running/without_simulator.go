//go:build !simulator

package running

import "os"

// HasSimulator tells that the suite may time its programs.
const HasSimulator = false

// So the suite shows what works without one, even where one is installed.
func init() { os.Unsetenv("GPGPUSIM_ROOT") }
