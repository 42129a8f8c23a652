package asm

import (
	"math/rand/v2"
	"regexp"
)

// Replacing returns a function that replaces every match of a regular expression.
func Replacing(pattern, with string) func(string) string {
	compiled := regexp.MustCompile(pattern)
	return func(text string) string { return compiled.ReplaceAllString(text, with) }
}

var token = regexp.MustCompile(`[\w$]+|\n|[^\s\w]`)

// Mutate drops one token, or puts others in its place.
func Mutate(text string, r *rand.Rand) string {
	places := token.FindAllStringIndex(text, -1)
	pick := func() string {
		p := places[r.IntN(len(places))]
		return text[p[0]:p[1]]
	}
	p := places[r.IntN(len(places))]
	choices := []string{
		"", pick(), pick(), pick() + " " + pick(), "\n",
		"0xffffffff", "-0x1", "99999999999999999999", "R255", "RZ", "PT", "UR63",
	}
	return text[:p[0]] + choices[r.IntN(len(choices))] + text[p[1]:]
}
