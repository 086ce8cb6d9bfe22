package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"hop/internal/auth"
	"hop/internal/store"
	"hop/internal/table"
)

func adminKeyCommand() *cobra.Command {
	var data string
	var remote remoteFlags
	reset := &cobra.Command{
		Use:   "reset",
		Short: "Replace the admin key, and print the new one",
		Long: "Replace the admin key, and print the new one. This needs the data folder, with its server\n" +
			"stopped, or AWS credentials for the table. Where HOP_ADMIN_KEY is set, Hop takes that key instead.",
		Example: "  hop admin-key reset --data ./data\n  hop admin-key reset --stack hop",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !remote.named() || cmd.Flags().Changed("data") {
				return resetLocalKey(cmd, data)
			}
			r, err := remote.open(cmd.Context())
			if err != nil {
				return err
			}
			return resetKey(cmd, r.table)
		},
	}
	reset.Flags().StringVar(&data, "data", "data", "the `folder` with Hop's data")
	remote.add(reset)
	reset.MarkFlagsMutuallyExclusive("data", "table", "stack")
	cmd := &cobra.Command{Use: "admin-key", Short: "Manage the operator's key"}
	cmd.AddCommand(reset)
	return cmd
}

func resetLocalKey(cmd *cobra.Command, data string) error {
	if _, err := os.Stat(filepath.Join(data, tableFile)); err != nil {
		return fmt.Errorf("%s is not Hop's data folder; name that with --data, or a stack on AWS with --stack: %w", data, err)
	}
	t, err := openDataFile(data, tableFile)
	if err != nil {
		return err
	}
	return errors.Join(resetKey(cmd, t), t.Close())
}

func resetKey(cmd *cobra.Command, t table.Table) error {
	key, err := auth.ResetAdminKey(cmd.Context(), store.New(t), rand.Reader)
	if err != nil {
		return err
	}
	cmd.PrintErrln("The new admin key, shown only this once. If Hop runs with HOP_ADMIN_KEY, clear that to use it.")
	_, err = fmt.Fprintln(cmd.OutOrStdout(), key)
	return err
}

// signInHelp makes the admin key if there is none, and says how to use it.
func signInHelp(ctx context.Context, st *store.Store, keyIsSetting bool) (string, error) {
	const how = "Send the admin key with a request as \"Authorization: Bearer KEY\"."
	if keyIsSetting {
		return how + " It is the value of HOP_ADMIN_KEY.", nil
	}
	key, err := auth.EnsureAdminKey(ctx, st, rand.Reader)
	if key == "" {
		return how + " It was shown when it was made; `hop admin-key reset` makes a new one.", err
	}
	return "Admin key, shown only this once: " + key + "\n" + how, nil
}
