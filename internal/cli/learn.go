package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/overfit/overfit/learn"
	"github.com/overfit/overfit/learn/rules"
	"github.com/overfit/overfit/load"
	"github.com/overfit/overfit/report"
)

func init() { register(newLearnCommand) }

func newLearnCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "learn",
		Short: "Study how a learning algorithm overfits on a labelled data set",
		Long: "Study how a learning algorithm overfits on a labelled data set: a file with a\n" +
			"row per item, a column per feature, and one for the class. ? is missing.",
		Example: "  overfit learn rules credit.csv --class approved\n  overfit learn linear points.csv --class 3\n" +
			"  overfit learn thresholds blood.csv --class ill --features glucose",
		RunE: func(*cobra.Command, []string) error {
			return usagef("name the algorithm: overfit learn rules, linear or thresholds (see overfit learn --help)")
		},
	}
	command.AddCommand(newRulesCommand(), newLinearCommand(), newThresholdsCommand())
	return command
}

// dataFlags are the flags of every command that takes a data set.
type dataFlags struct {
	columns learn.Columns
	file    load.Options
	json    bool
}

func addDataFlags(command *cobra.Command) *dataFlags {
	f, flags := new(dataFlags), command.Flags()
	command.Args = func(_ *cobra.Command, paths []string) error {
		if len(paths) != 1 {
			return errors.New("name one data set, or - for standard input")
		}
		return nil
	}
	flags.SortFlags = false
	flags.StringVar(&f.columns.Class, "class", "", "the class `COLUMN`: a name, a number from 1, or last (default: the one named class, label or target)")
	flags.StringSliceVar(&f.columns.Features, "features", nil, "the `COLUMNS` to learn from, such as age,4-9 (default: all but ids and constants)")
	flags.StringSliceVar(&f.columns.Ignore, "ignore", nil, "`COLUMNS` to leave out")
	addFileFlags(command, &f.file)
	addJSONFlag(command, &f.json)
	return f
}

func (f *dataFlags) load(ctx context.Context, path string) (*learn.Input, error) {
	grid, err := load.ReadGrid(ctx, path, f.file)
	if err != nil {
		return nil, err
	}
	return learn.FromGrid(grid, f.columns)
}

func (f *dataFlags) print(command *cobra.Command, result interface {
	Text(io.Writer) error
	JSON(io.Writer) error
}) error {
	if f.json {
		return result.JSON(command.OutOrStdout())
	}
	return result.Text(command.OutOrStdout())
}

func newRulesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rules DATA",
		Short: "Learn short rules that vote, and cross-validate them",
		Long: "Learn short rules that vote, for two or more classes. Print the strongest, the\n" +
			"cross-validated error, and the factors by which the VC bound is too high.",
		Example: "  overfit learn rules credit.csv --class approved\n  overfit learn rules horse-colic.data --class 24 --ignore 3,25-27",
	}
	const mostSplits = 10_000
	flags, shown, splits := addDataFlags(command), 5, 0
	var options learn.Options
	addFlag(command, &shown, "rules", "N", between[int](0, 1e6), "rules to print for each class (default 5)")
	addTrainFlag(command, &options.Train)
	addEpsFlag(command, &options.Eps)
	addFlag(command, &options.Repeats, "repeats", "N", between(2, mostSplits/2), "repeats of 2-fold cross-validation (default 20)")
	addFlag(command, &splits, "splits", "N", between(2, mostSplits), "draw N independent splits instead")
	addSeedFlag(command, &options.Seed)
	addThreadsFlag(command, &options.Threads)
	command.MarkFlagsMutuallyExclusive("repeats", "splits")
	command.RunE = func(command *cobra.Command, paths []string) error {
		ctx := command.Context()
		input, err := flags.load(ctx, paths[0])
		if err != nil {
			return err
		}
		if splits > 0 {
			options.Repeats, options.Independent = splits, true
		}
		result := report.Rules{Input: input, Shown: shown}
		update, erase := startProgress()
		options.Progress = update
		if result.Study, err = rules.Study(ctx, input.Data, options); err == nil {
			result.Model, err = rules.TrainSeeded(ctx, input.Data, options.Seed)
		}
		erase()
		if err != nil {
			return err
		}
		return flags.print(command, result)
	}
	return command
}
