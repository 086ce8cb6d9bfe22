package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"hop/internal/table/bolt"
)

// The files of a data folder.
const (
	tableFile   = "hop.db"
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
