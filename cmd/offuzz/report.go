package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"offuzz/corpus"
	"offuzz/corpus/report"
	"offuzz/corpus/report/site"
)

func reportCommand() *cobra.Command {
	var (
		format = report.Markdown
		html   string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Write the vendor reports, or a static site",
		Long: `Report writes the report and repro.sh of each finding in a campaign, and lists them. Given one finding's folder,
it also prints the report. With --html it writes a site that opens from disk instead. offuzz files nothing itself.`,
		Example: "  offuzz report hunt --html site\n  offuzz report hunt/findings/3f9a1c2e --format text",
		Args:    operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, out := args[0], cmd.OutOrStdout()
			if html != "" {
				n, err := site.Write(cmd.Context(), dir, html)
				if err == nil || n > 0 {
					fmt.Fprintln(out, filepath.Join(html, site.IndexFile))
				}
				return err
			}
			written, err := report.RefreshAll(cmd.Context(), dir, format)
			switch {
			case len(written) == 0 && err != nil:
			case asJSON:
				err = errors.Join(err, printJSON(cmd, written))
			case len(written) == 0:
				fmt.Fprintln(cmd.ErrOrStderr(), dir, "has no findings yet")
			case corpus.IsFinding(dir):
				fmt.Fprint(out, written[0].Text)
			default:
				for _, w := range written {
					if w.State != corpus.Unmarked {
						w.Title = fmt.Sprintf("[%s] %s", w.State, w.Title)
					}
					fmt.Fprintf(out, "%s  %s\n", w.Path, w.Title)
				}
			}
			return err
		},
	}
	choiceFlag(cmd, &format, "format", "format", report.Formats, "markdown for report.md, or text for report.txt, which suits Bugzilla")
	cmd.Flags().StringVar(&html, "html", "", "write a static site into the directory `OUT`")
	jsonFlag(cmd, &asJSON)
	cmd.MarkFlagsMutuallyExclusive("html", "format")
	cmd.MarkFlagsMutuallyExclusive("html", "json")
	return cmd
}
