package run

import (
	"fmt"
	"os"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/output"
	"cuobjdump_to_ptxplus/lexer/source"
)

// simulatorLog takes what one process's simulator prints.
type simulatorLog struct {
	// file is nil if the user has not asked for the log.
	file *os.File
	tail []byte
}

// open starts the file of the n-th process. Those after the first get their number as a suffix.
func (l *simulatorLog) open(path string, process int) (err error) {
	flags := os.O_WRONLY | os.O_APPEND
	if !output.IsStream(path) {
		flags |= os.O_CREATE | os.O_TRUNC
		if process > 1 {
			path = fmt.Sprintf("%s.%d", path, process)
		}
	}
	l.file, err = os.OpenFile(path, flags, 0o666)
	return err
}

func (l *simulatorLog) write(text []byte) error {
	const kept = 4096
	l.tail = append(l.tail, text...)
	if len(l.tail) > 2*kept {
		l.tail = append(l.tail[:0], l.tail[len(l.tail)-kept:]...)
	}
	if l.file == nil {
		return nil
	}
	_, err := l.file.Write(text)
	return err
}

func (l *simulatorLog) close() error {
	if l.file == nil {
		return nil
	}
	return l.file.Close()
}

// explain adds the last lines to a failure's message.
func (l *simulatorLog) explain(message string) error {
	const shown = 8
	var lines []string
	for line := range strings.Lines(string(l.tail)) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, source.Printable(strings.TrimRight(line, "\n")))
		}
	}
	lines = lines[max(0, len(lines)-shown):]
	return fmt.Errorf("%s; -log keeps all of its output, which ends:\n  %s", message, strings.Join(lines, "\n  "))
}
