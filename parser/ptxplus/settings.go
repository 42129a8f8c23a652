package ptxplus

import (
	"slices"

	"cuobjdump_to_ptxplus/lexer"
)

// setting is NAME=VALUE. A bare name has an empty token for its value.
type setting struct{ name, value lexer.Token }

func (p *parser) setting(name, value lexer.Token) {
	p.settings = append(p.settings, setting{name, value})
}

// takeAll removes the settings of one name from the line's, and returns their values. A bare name has the value 1.
func (p *parser) takeAll(name string, largest uint64) (values []uint64) {
	p.settings = slices.DeleteFunc(p.settings, func(s setting) bool {
		if p.text(s.name) != name {
			return false
		}
		value := uint64(1)
		if s.value != (lexer.Token{}) {
			value = p.number(s.value)
		}
		if value > largest {
			p.errorf(s.name.Start, "%s is larger than %d", name, largest)
		}
		values = append(values, value)
		return true
	})
	return values
}

// take is takeAll for a setting whose last value counts.
func (p *parser) take(name string, largest uint64) (value uint64, found bool) {
	values := p.takeAll(name, largest)
	if len(values) == 0 {
		return 0, false
	}
	return values[len(values)-1], true
}

// takeOrZero is take for a setting that is 0 when it is absent.
func (p *parser) takeOrZero(name string, largest uint64) uint64 {
	value, _ := p.take(name, largest)
	return value
}

// endLine refuses a setting that no action has taken.
func (p *parser) endLine() {
	if len(p.settings) > 0 {
		p.errorf(p.settings[0].name.Start, "unknown setting %s", p.text(p.settings[0].name))
	}
}
