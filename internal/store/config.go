package store

import (
	"context"
	"errors"
	"fmt"
	"io"

	"hop/internal/table"
)

func configKey(name string) table.Key {
	return table.Key{Partition: "config#" + name, Sort: "config"}
}

// readConfig returns a record and its revision, or zero values if there is none.
func readConfig[T any](ctx context.Context, s *Store, name string) (value T, rev int64, err error) {
	item, err := s.table.Get(ctx, configKey(name))
	if errors.Is(err, table.ErrNotFound) {
		return value, 0, nil
	}
	if err != nil {
		return value, 0, fmt.Errorf("read the %s record: %w", name, err)
	}
	value, err = decodeJSON[T](item)
	return value, item.Rev, err
}

func writeConfig[T any](ctx context.Context, s *Store, name string, rev int64, value T) error {
	item, err := jsonItem(configKey(name), rev, value)
	if err != nil {
		return err
	}
	if err := s.table.Write(ctx, table.Write{Item: item}); err != nil {
		return fmt.Errorf("write the %s record: %w", name, err)
	}
	return nil
}

// updateConfig stores what change makes of a record, if it says to. change may be called again.
func updateConfig[T any](ctx context.Context, s *Store, name string, change func(T) (T, bool, error)) error {
	return retryConflicts(func() error {
		old, rev, err := readConfig[T](ctx, s, name)
		if err != nil {
			return err
		}
		value, changed, err := change(old)
		if err != nil || !changed {
			return err
		}
		return writeConfig(ctx, s, name, rev, value)
	})
}

type secretRecord struct {
	Key []byte `json:"key"`
}

var errNoSecret = errors.New("the table has no secret, which the first create makes")

// Secret returns the deployment's key for keyed hashes. It never changes, so it is read once.
func (s *Store) Secret(ctx context.Context) ([]byte, error) {
	if known := s.secret.Load(); known != nil {
		return *known, nil
	}
	record, rev, err := readConfig[secretRecord](ctx, s, "secret")
	if err != nil {
		return nil, err
	}
	if rev == 0 {
		return nil, errNoSecret
	}
	s.secret.Store(&record.Key)
	return record.Key, nil
}

// EnsureSecret is Secret, but makes the key if there is none.
func (s *Store) EnsureSecret(ctx context.Context, random io.Reader) ([]byte, error) {
	if secret, err := s.Secret(ctx); !errors.Is(err, errNoSecret) {
		return secret, err
	}
	record := secretRecord{Key: make([]byte, 32)}
	if _, err := io.ReadFull(random, record.Key); err != nil {
		return nil, fmt.Errorf("make the secret: %w", err)
	}
	if err := writeConfig(ctx, s, "secret", 0, record); err != nil && !errors.Is(err, table.ErrConflict) {
		return nil, err
	}
	return s.Secret(ctx)
}

type adminRecord struct {
	Hash []byte `json:"hash"`
}

// AdminKeyHash returns the stored admin key's hash and revision, or zero values if there is none.
func (s *Store) AdminKeyHash(ctx context.Context) ([]byte, int64, error) {
	record, rev, err := readConfig[adminRecord](ctx, s, "admin")
	return record.Hash, rev, err
}

// SetAdminKeyHash replaces revision rev of the admin key's hash.
func (s *Store) SetAdminKeyHash(ctx context.Context, hash []byte, rev int64) error {
	return writeConfig(ctx, s, "admin", rev, adminRecord{Hash: hash})
}
