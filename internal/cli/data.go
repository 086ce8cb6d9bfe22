package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"hop/internal/deploy"
	"hop/internal/store"
	"hop/internal/table/bolt"
)

// The files of a data folder.
const (
	TableFile   = "hop.db"
	journalFile = "clicks.db"
)

func openDataFile(dir, name string) (*bolt.Table, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the data folder: %w", err)
	}
	t, err := bolt.Open(filepath.Join(dir, name))
	if errors.Is(err, bolt.ErrLocked) {
		return nil, fmt.Errorf("the data folder %s is in use by another Hop: stop that one first, or choose another folder with --data", dir)
	}
	return t, err
}

// makesFolder annotates a command that may start a new data folder.
const makesFolder = "makesFolder"

// onAWS reports whether a command of onTable's has been given a stack or table.
func onAWS(cmd *cobra.Command) bool {
	return cmd.Flag("stack").Value.String()+cmd.Flag("table").Value.String() != "" && !cmd.Flags().Changed("data")
}

// onTable makes cmd work on a table directly: that of a data folder, or one on AWS.
func onTable(cmd *cobra.Command, run func(*cobra.Command, *store.Store, deploy.Stack) error) *cobra.Command {
	var data string
	var remote remoteFlags
	cmd.Flags().StringVar(&data, "data", "data", "the `folder` with Hop's data")
	remote.add(cmd)
	cmd.MarkFlagsMutuallyExclusive("data", "table", "stack")
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if onAWS(cmd) {
			r, err := remote.open(cmd.Context())
			if err != nil {
				return err
			}
			return run(cmd, store.New(r.table), r.stack)
		}
		if _, err := os.Stat(filepath.Join(data, TableFile)); err != nil && cmd.Annotations[makesFolder] == "" {
			return fmt.Errorf("%s is not Hop's data folder; name that with --data, or a stack on AWS with --stack: %w", data, err)
		}
		t, err := openDataFile(data, TableFile)
		if err != nil {
			return err
		}
		return errors.Join(run(cmd, store.New(t), deploy.Stack{}), t.Close())
	}
	return cmd
}
