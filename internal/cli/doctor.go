package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hop/internal/doctor"
)

func doctorCommand() *cobra.Command {
	var d doctor.Doctor
	var remote remoteFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check a live deployment from end to end",
		Long: "Check a live deployment from end to end: a request around the cache is refused, the cache serves\n" +
			"a link, and that hit is counted. The last check waits for a log, which on AWS can take an hour.\n" +
			"It needs the admin key, and Hop's address unless --stack finds that.",
		Example: "  HOP_KEY=... hop doctor --stack hop\n  HOP_KEY=... HOP_URL=https://hop.example hop doctor --wait 0",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			l, err := findLogin()
			if err != nil {
				return err
			}
			d.Hop.URL, d.Hop.Key = l.URL, l.Key
			if remote.named() {
				r, err := remote.open(cmd.Context())
				if err != nil {
					return err
				}
				d.Hop.URL, d.Origin = cmp.Or(tidyURL(os.Getenv("HOP_URL")), r.stack.Outputs["Url"]), cmp.Or(d.Origin, r.stack.Outputs["OriginUrl"])
				if d.Hop.URL != l.URL {
					d.Hop.Key = strings.TrimSpace(os.Getenv("HOP_KEY"))
				}
			}
			if d.Hop.Key == "" {
				return errors.New("log in with the admin key, or set HOP_KEY to it")
			}
			return runDoctor(cmd, &d, asJSON)
		},
	}
	cmd.Flags().StringVar(&remote.stack, "stack", "", "the `name` of the stack on AWS, which has both addresses")
	cmd.Flags().StringVar(&d.Origin, "origin", "", "the `URL` behind the cache")
	cmd.Flags().DurationVar(&d.Wait, "wait", 90*time.Minute, "how long to wait for the cache's log; 0 skips that check")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the results as JSON, at the end")
	return cmd
}

func runDoctor(cmd *cobra.Command, d *doctor.Doctor, asJSON bool) (err error) {
	var results []doctor.Result
	d.Run(cmd.Context(), func(r doctor.Result) {
		if results = append(results, r); r.Outcome == doctor.Failed {
			err = errors.New("a check failed; docs/runbook.md has the fixes")
		}
		if !asJSON {
			cmd.Println(fmt.Sprintf("%-8s %-14s %s", r.Outcome, r.Check, r.Detail))
		}
	})
	if asJSON {
		return errors.Join(err, json.NewEncoder(cmd.OutOrStdout()).Encode(results))
	}
	return err
}
