package replaycli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/replay/explain"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

func (t *tool) explainCommand() *cobra.Command {
	var page string
	cmd := &cobra.Command{
		Use:   "explain FILE.desync...",
		Short: "Name the tick, peers, fields and systems of a desync",
		Long: `Name the tick, the peers and the fields of a desync, from its report. If the
game is linked in, the tick is run again, to tell which side this machine agrees
with and which systems wrote each field.

"--html FILE.desync", with no other file, writes the page to FILE.html.
The exit status is 0 if the report could be read.`,
		Example: t.examples("explain match.desync", "explain match.desync --html report.html"),
		Args: func(cmd *cobra.Command, paths []string) error {
			switch {
			case !cmd.Flags().Changed("html"):
				return cobra.MinimumNArgs(1)(cmd, paths)
			case page == "" || len(paths) > 1:
				return errors.New("--html takes the name of a new file, and draws one report")
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&page, "html", "", "also write a self-contained page to the new file `OUT`")
	limit := limitFlag(cmd)
	t.timeout.addTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			paths, page = []string{page}, strings.TrimSuffix(page, ".desync")+".html"
		}
		return t.printEach(cmd, paths, func(i int) (result, error) {
			report, err := replayfile.OpenReport(paths[i])
			if err != nil {
				return nil, err
			}
			ctx, cancel := t.timeout.start(cmd.Context(), paths[i])
			defer cancel()
			e, err := explain.Explain(ctx, report, t.named(report.Game.Name), *limit)
			if err != nil {
				return nil, inFile(paths[i], err)
			}
			if page != "" && cmd.Context().Err() == nil {
				err = writeNew(page, e.WriteHTML)
			}
			return explained{paths[i], e, page, len(paths) > 1}, err
		})
	}
	return cmd
}

type explained struct {
	File string `json:"file"`
	*explain.Explanation
	Page string `json:"html,omitempty"`

	oneOfMany bool
}

func (e explained) Text() string {
	switch s := e.Explanation.Text(); {
	case e.oneOfMany:
		return fmt.Sprintf("%s:\n%s\n", text.Line(e.File), s)
	case e.Page != "":
		return fmt.Sprintf("%swrote %s\n", s, text.Line(e.Page))
	default:
		return s
	}
}
