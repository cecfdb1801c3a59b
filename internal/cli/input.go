package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/overfit/overfit/load"
)

// inputFlags are the flags of every command that takes a table.
type inputFlags struct{ options load.Options }

func addInputFlags(command *cobra.Command) *inputFlags {
	f := new(inputFlags)
	addFlag(command, &f.options.Errors, "cells", "KIND", parseCells, "what a 1 means: correct or error (default correct)", "correct", "error")
	return f
}

func parseCells(value string) (bool, error) {
	if value != "correct" && value != "error" {
		return false, errors.New("choose correct or error")
	}
	return value == "error", nil
}

// load reads the files and folders. The path "-" is standard input.
func (f *inputFlags) load(ctx context.Context, paths []string) (*load.Input, error) {
	return load.Files(ctx, paths, f.options)
}

// read reads a stream, which the report calls by the name.
func (f *inputFlags) read(ctx context.Context, r io.Reader, name string) (*load.Input, error) {
	return load.Reader(ctx, r, name, f.options)
}
