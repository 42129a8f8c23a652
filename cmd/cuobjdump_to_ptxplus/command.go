package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"regexp"
	"strings"

	"cuobjdump_to_ptxplus/instlist"
)

// usageError is a wrong command line.
type usageError struct{ message, usage string }

func (e usageError) Error() string {
	return name + ": " + e.message + "\n\n" + strings.TrimSpace(e.usage)
}

// command is the options of a subcommand.
type command struct {
	*flag.FlagSet
	// synopsis is its command line, and description the paragraph that -h prints below that.
	synopsis, description string
}

func newCommand(synopsis, description string) *command {
	return &command{flag.NewFlagSet(name, flag.ContinueOnError), synopsis, description}
}

// archVar defines -arch.
func (c *command) archVar(arch *instlist.Arch, usage string) {
	c.Func("arch", usage, func(text string) error {
		parsed, err := instlist.ParseArch(text)
		if err != nil || !parsed.Supported() {
			return errors.New("the supported architectures are " + instlist.SupportedArchs)
		}
		*arch = parsed
		return nil
	})
}

func (c *command) regexpVar(pattern **regexp.Regexp, name, usage string) {
	c.Func(name, usage, func(text string) (err error) {
		*pattern, err = regexp.Compile(text)
		return err
	})
}

func (c *command) usage() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Usage: %s %s\n\n%s\n\n", name, c.synopsis, c.description)
	c.SetOutput(&text)
	c.PrintDefaults()
	return strings.TrimSpace(text.String()) + "\n"
}

func (c *command) parseOptions(args []string) error {
	c.SetOutput(io.Discard)
	switch err := c.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(c.usage())
		return err
	case err != nil:
		return usageError{err.Error(), c.usage()}
	}
	return nil
}

// parseWithProgram reads the options, which the user's own command has to follow.
func (c *command) parseWithProgram(args []string) error {
	if err := c.parseOptions(args); err != nil {
		return err
	}
	if c.NArg() == 0 {
		return usageError{"expected a command to run, after the options", c.usage()}
	}
	return nil
}

// parseWithInputs reads the options, which one or more inputs have to follow.
func (c *command) parseWithInputs(args []string) error {
	if err := c.parseOptions(args); err != nil {
		return err
	}
	if c.NArg() == 0 {
		return usageError{"expected an input, after the options", c.usage()}
	}
	for _, path := range c.Args()[1:] {
		option, _, _ := strings.Cut(strings.TrimLeft(path, "-"), "=")
		if strings.HasPrefix(path, "-") && c.Lookup(option) != nil {
			return usageError{"the option " + path + " has to precede the inputs", c.usage()}
		}
	}
	return nil
}
