package auth

import (
	"context"
	"errors"
	"io"

	"hop/internal/table"
)

// EnsureAdminKey makes the admin key if none is stored. It returns the key only
// then, since the table keeps nothing but its hash.
func EnsureAdminKey(ctx context.Context, store Store, random io.Reader) (string, error) {
	if _, rev, err := store.AdminKeyHash(ctx); err != nil || rev > 0 {
		return "", err
	}
	key, err := replaceAdminKey(ctx, store, random, 0)
	if errors.Is(err, table.ErrConflict) {
		return "", nil
	}
	return key, err
}

// ResetAdminKey replaces the stored admin key, and returns the new one.
func ResetAdminKey(ctx context.Context, store Store, random io.Reader) (string, error) {
	_, rev, err := store.AdminKeyHash(ctx)
	if err != nil {
		return "", err
	}
	return replaceAdminKey(ctx, store, random, rev)
}

func replaceAdminKey(ctx context.Context, store Store, random io.Reader, rev int64) (string, error) {
	key, err := newToken(adminPrefix, random)
	if err != nil {
		return "", err
	}
	if err := store.SetAdminKeyHash(ctx, hash(key), rev); err != nil {
		// The write may have landed although it reports a failure, and the key must not be lost.
		if stored, _, readErr := store.AdminKeyHash(ctx); readErr != nil || !matches(hash(key), stored) {
			return "", err
		}
	}
	return key, nil
}
