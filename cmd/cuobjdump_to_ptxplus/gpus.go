package main

import (
	"fmt"
	"os"
	"text/tabwriter"

	"cuobjdump_to_ptxplus/cmd/internal/gpu"
)

const gpusDescription = `List the GPUs that run -gpu takes, or print the file that describes one. GPU is a name from
the list, or a file of your own, which is checked. To describe a GPU, edit a copy of a printed file.`

func gpusCommand(args []string) error {
	c := newCommand("gpus [-config] [GPU]", gpusDescription)
	asConfiguration := c.Bool("config", false, "print the GPU as a gpgpusim.config instead")
	if err := c.parseOptions(args); err != nil {
		return err
	}
	if c.NArg() > 1 || *asConfiguration && c.NArg() == 0 {
		return usageError{"expected one GPU", c.usage()}
	}
	if c.NArg() == 0 {
		return listGPUs()
	}
	description, err := gpu.Describe(c.Arg(0))
	if err != nil {
		return err
	}
	text := description.Text()
	if *asConfiguration {
		if text, err = description.ConfigurationText(); err != nil {
			return err
		}
	}
	_, err = fmt.Print(text)
	return err
}

func listGPUs() error {
	all, err := gpu.All()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "name\tcode\tmultiprocessors\tMHz\tGPU\tmean error in cycles")
	for _, d := range all {
		validation := "not validated"
		if d.Validation != nil {
			validation = fmt.Sprintf("%.1f%% on %s", d.Validation.ErrorPercent, d.Validation.On)
		}
		fmt.Fprintf(table, "%s\t%s\t%g\t%g\t%s\t%s\n",
			d.Name, d.Arch, d.Facts.Multiprocessors.Value, d.Facts.ClockMHz.Value, d.Title, validation)
	}
	return table.Flush()
}
