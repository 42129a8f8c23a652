package run

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"cuobjdump_to_ptxplus/cmd/internal/gpgpusim"
	"cuobjdump_to_ptxplus/cmd/internal/output"
	"cuobjdump_to_ptxplus/lexer/source"
)

// simulatorLog takes what one process's simulator prints.
type simulatorLog struct {
	// file is nil if the user has not asked for the log.
	file *os.File
	tail []byte

	// readsCounters asks for the lines that the user's own code prints, such as "my_prefetches = 12".
	readsCounters bool
	counters      map[string]float64
	// unread is the start of a line whose end has not come yet.
	unread []byte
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
	if l.readsCounters {
		l.readCounters(text)
	}
	if l.file == nil {
		return nil
	}
	_, err := l.file.Write(text)
	return err
}

func (l *simulatorLog) readCounters(text []byte) {
	// These bound the memory if the user's code prints a new name for each event, or an endless line.
	const mostCounters, longestLine = 1000, 1000
	for line := range bytes.Lines(text) {
		l.unread = append(l.unread, line[:min(len(line), longestLine-len(l.unread))]...)
		if !bytes.HasSuffix(line, []byte("\n")) {
			return
		}
		name, value, found := gpgpusim.OwnCounter(l.unread)
		l.unread = l.unread[:0]
		if _, known := l.counters[name]; !found || !known && len(l.counters) == mostCounters {
			continue
		}
		if l.counters == nil {
			l.counters = map[string]float64{}
		}
		l.counters[name] = value
	}
}

// takeCounters returns the last value of each counter that has been printed since the previous call.
func (l *simulatorLog) takeCounters() map[string]float64 {
	counters := l.counters
	l.counters = nil
	return counters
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
