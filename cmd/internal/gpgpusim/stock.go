package gpgpusim

import (
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed stock.tsv
var stockText string

// stockFacts is what cmd/internal/generate/stock has found in an unchanged simulator.
type stockFacts struct {
	code     map[string]string
	counters map[string]bool
	// configurations has, for each tested configuration, the options that a run may ignore.
	configurations []map[string]string
}

var stock = sync.OnceValue(func() stockFacts {
	facts := stockFacts{code: map[string]string{}, counters: map[string]bool{}}
	for line := range strings.Lines(stockText) {
		switch fields := strings.Fields(line); fields[0] {
		case "code":
			facts.code[fields[1]] = fields[2]
		case "counters":
			for _, name := range fields[1:] {
				facts.counters[name] = true
			}
		case "option":
			for i, value := range fields[2:] {
				if i == len(facts.configurations) {
					facts.configurations = append(facts.configurations, map[string]string{})
				}
				facts.configurations[i][fields[1]] = value
			}
		}
	}
	return facts
})

// NearestStockOptions finds the stock configuration that agrees most with some options, and returns those of its
// options that a run may ignore.
func NearestStockOptions(options map[string]string) map[string]string {
	matches := func(configuration map[string]string) (count int) {
		for name, value := range configuration {
			if options[name] == value {
				count++
			}
		}
		return count
	}
	return slices.MaxFunc(stock().configurations, func(a, b map[string]string) int { return matches(a) - matches(b) })
}

// CounterName matches the start of the names in the simulator's log.
const CounterName = `[A-Za-z_][\w.-]*`

var counterLine = regexp.MustCompile(
	`^\s*((` + CounterName + `)(?:\[[^\]]*\])*)\s*[=:]\s*(-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)\s*%?\s*$`)

// OwnCounter reads a line of the log such as "my_prefetches = 12", unless the stock simulator prints that name.
func OwnCounter(line []byte) (name string, value float64, found bool) {
	match := counterLine.FindSubmatch(line)
	if match == nil || stock().counters[string(match[2])] {
		return "", 0, false
	}
	value, err := strconv.ParseFloat(string(match[3]), 64)
	return string(match[1]), value, err == nil
}
