package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/overfit/overfit"
	"github.com/overfit/overfit/load"
	"github.com/overfit/overfit/report"
	"github.com/overfit/overfit/split"
)

func init() { register(newAnalyzeCommand) }

func newAnalyzeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "analyze PATH...",
		Short: "Say how much of the best candidate's score is luck",
		Long: "Say how much of the best candidate's score is luck.\n\n" +
			"PATH holds each candidate's result on each item, for example a CSV file with\n" +
			"the header item,<candidates> and 1 for correct. - is standard input.",
		Example: "  overfit analyze results.csv\n  overfit analyze results.csv --train 80% --eps 0.01,0.05 --json",
		Args:    needPaths,
	}
	flags := addAnalysisFlags(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		input, err := flags.input.load(command.Context(), paths)
		if err != nil {
			return err
		}
		_, err = flags.run(command, input)
		return err
	}
	return command
}

func needPaths(_ *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return fmt.Errorf("name a file of results, or - for standard input")
	}
	return nil
}

// addOptionFlags declares the flags of the options, whose values are the defaults.
func addOptionFlags(command *cobra.Command, options *overfit.Options) {
	addTrainFlag(command, &options.Train)
	addEpsFlag(command, &options.Eps)
	addTiesFlag(command, &options.Ties)
	names := overfit.MethodNames()
	addFlag(command, &options.Method, "method", "M", overfit.ParseMethod,
		names[0]+" (default), "+strings.Join(names[1:3], ", ")+",\n"+strings.Join(names[3:], ", "), names...)
	addSplitsFlag(command, &options.Splits)
	addSeedFlag(command, &options.Seed)
	addThreadsFlag(command, &options.Threads)
	command.PreRun = func(command *cobra.Command, _ []string) {
		// These methods are stated for the papers' tie rule.
		if !command.Flags().Changed("ties") && (options.Method == "recurrent" || options.Method == "chain") {
			options.Ties = split.Pessimistic
		}
	}
}

// analysisFlags are the flags that analyze and demo share.
type analysisFlags struct {
	input   *inputFlags
	options overfit.Options
	json    bool
}

func addAnalysisFlags(command *cobra.Command) *analysisFlags {
	f := new(analysisFlags)
	command.Flags().SortFlags = false
	addJSONFlag(command, &f.json)
	addOptionFlags(command, &f.options)
	command.Flags().BoolVar(&f.options.Uniform, "uniform", false, "also give R, the chance that any candidate drops")
	f.input = addInputFlags(command)
	return f
}

func (f *analysisFlags) run(command *cobra.Command, input *load.Input) (overfit.Result, error) {
	update, erase := startProgress()
	f.options.Progress = update
	result, err := overfit.Analyze(command.Context(), input.Table, f.options)
	erase()
	if err != nil {
		return result, fmt.Errorf("%s: %w", input.Source, err)
	}
	result.Warnings = append(input.Warnings, result.Warnings...)
	analysis := report.Analysis{Result: result, Source: input.Source, Reading: input.Reading}
	if f.json {
		return result, analysis.JSON(command.OutOrStdout())
	}
	return result, analysis.Text(command.OutOrStdout())
}
