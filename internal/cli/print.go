package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/overfit/overfit/internal/text"
	"github.com/overfit/overfit/split"
)

type printable interface {
	Text(io.Writer) error
	JSON(io.Writer) error
}

func printReport(command *cobra.Command, result printable, json bool) error {
	if json {
		return result.JSON(command.OutOrStdout())
	}
	return result.Text(command.OutOrStdout())
}

// printNotes is for commands whose standard output is a file format.
func printNotes(command *cobra.Command, warnings []split.Warning) {
	for _, warning := range warnings {
		command.PrintErr(text.Wrap("Note: ", warning.Message))
	}
}

// checkOutput refuses a flag's file if it has no folder or is one of the inputs.
// An empty path passes.
func checkOutput(flag, path string, inputs []string) error {
	earlier, err := os.Stat(path)
	if err != nil {
		if _, err := os.Stat(filepath.Dir(path)); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot write %s: its folder does not exist", path)
		}
		return nil
	}
	for _, input := range inputs {
		info, err := os.Stat(input)
		if input == "-" {
			info, err = os.Stdin.Stat()
		}
		if err == nil && earlier.Mode().IsRegular() && os.SameFile(info, earlier) {
			return usagef("%s %s would overwrite an input: name another file", flag, path)
		}
	}
	return nil
}
