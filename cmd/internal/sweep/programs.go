package sweep

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// checkPrograms looks at the programs that only a point's figures name, such as those that a script has started. They
// have no digests, so they must be older than the list of inputs, which was written before the point ran.
func (p *Plan) checkPrograms(point Point) error {
	text, err := os.ReadFile(p.StatsPath(point))
	if err != nil {
		return err
	}
	var stats struct{ Processes []struct{ Program string } }
	if err := json.Unmarshal(text, &stats); err != nil {
		return fmt.Errorf("%s: %w", p.StatsPath(point), err)
	}
	prepared, err := os.Stat(p.path(point, inputsName))
	if err != nil {
		return err
	}
	for _, process := range stats.Processes {
		program, err := exec.LookPath(process.Program)
		if err != nil {
			program = process.Program
		}
		if isAmong(program, point.inputs) {
			continue
		}
		now, err := stampOf(program)
		if err != nil {
			return fmt.Errorf("%s cannot be found, so its points will run again unless -input names it", program)
		}
		if now.changed > prepared.ModTime().UnixNano() {
			return fmt.Errorf("%s changed, so its points will run again", program)
		}
	}
	return nil
}

// isAmong goes by the name alone for a program that is not found, as after a script's `cd`.
func isAmong(program string, inputs map[string]string) bool {
	file, missing := os.Stat(program)
	for input := range inputs {
		if missing != nil && filepath.Base(input) == filepath.Base(program) {
			return true
		}
		if other, err := os.Stat(input); err == nil && missing == nil && os.SameFile(file, other) {
			return true
		}
	}
	return false
}
