package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// PercentVar defines a flag that takes "5%" or "0.05" and stores the fraction,
// from 0 to 1, in *p.
func PercentVar(flags *pflag.FlagSet, p *float64, name string, value float64, usage string) {
	*p = value
	flags.Var((*percent)(p), name, usage)
}

type percent float64

func (p *percent) Type() string   { return "percent" }
func (p *percent) String() string { return strconv.FormatFloat(float64(*p)*100, 'g', 10, 64) + "%" }

func (p *percent) Set(s string) error {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(s), "%")
	v, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if isPercent {
		v /= 100
	}
	if err != nil || !(v >= 0 && v <= 1) {
		return errors.New("want a percentage from 0% to 100%, such as 5%")
	}
	*p = percent(v)
	return nil
}

var (
	integerType  = regexp.MustCompile(`^u?int\d*$`)
	leadingZeros = regexp.MustCompile(`^([+-]?)0[0_]*(\d[\d_]*)$`)
)

// decimal is an integer flag for which 010 is ten. pflag reads Go's literals,
// and would make it eight; a base that is spelled out, as in 0x10, still counts.
type decimal struct{ pflag.Value }

func (d decimal) Set(s string) error {
	return d.Value.Set(leadingZeros.ReplaceAllString(strings.TrimSpace(s), "$1$2"))
}

func makeDecimal(f *pflag.Flag) {
	if integerType.MatchString(f.Value.Type()) {
		f.Value = decimal{f.Value}
	}
}

// trimLineEnd removes what a script or a file of variables leaves on a value if
// it was saved with CRLF.
func trimLineEnd(s string) string { return strings.TrimRight(s, "\r\n") }

// Env lets an environment variable stand in for each flag that cmd has so far:
// with the prefix "GAME_", GAME_MAX_ROOMS sets --max-rooms. The command line
// wins, and an empty variable counts as unset. Help names each variable.
// Call Env after setting cmd.PreRunE, if there is one.
func Env(cmd *cobra.Command, prefix string) {
	variable := func(f *pflag.Flag) string {
		return prefix + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
	}
	var flags []*pflag.Flag
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		f.Usage += " [$" + variable(f) + "]"
		flags = append(flags, f)
	})
	next := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		for _, f := range flags {
			if value := trimLineEnd(os.Getenv(variable(f))); value != "" && !f.Changed {
				if err := cmd.Flags().Set(f.Name, value); err != nil {
					return fmt.Errorf("%s: %w", variable(f), err)
				}
			}
		}
		if next != nil {
			return next(cmd, args)
		}
		return nil
	}
}
