package shorten

import (
	"context"

	"hop/internal/auth"
	"hop/internal/challenge"
	"hop/internal/fault"
	"hop/internal/limit"
)

// Admit counts n new targets against the caller's limit, or refuses them all.
func (s *Service) Admit(ctx context.Context, caller auth.Caller, n int64, solution string) (limit.Usage, error) {
	switch {
	case caller.Role == auth.Operator || n == 0:
		return limit.Usage{}, nil
	case !caller.HasKey():
		return s.admitPublic(ctx, caller, solution)
	}
	rate := s.Settings.KeyLimit
	usage, ok, err := rate.Take(ctx, s.Store, "create#"+caller.Name(), n, rate.Count, s.Now())
	if err == nil && !ok {
		err = usage.Refusal("links")
	}
	return usage, err
}

func (s *Service) admitPublic(ctx context.Context, caller auth.Caller, solution string) (limit.Usage, error) {
	secret, err := s.Store.Secret(ctx)
	if err != nil {
		return limit.Usage{}, err
	}
	creator, rate := limit.Pseudonym(secret, caller.Address), s.Settings.CreateLimit
	if err := s.checkWelcome(ctx, creator); err != nil {
		return limit.Usage{}, err
	}
	most := rate.Count
	if solution != "" {
		if err := challenge.Redeem(ctx, s.Store, secret, solution, s.Now()); err != nil {
			return limit.Usage{}, err
		}
	} else if caller.Anonymous() { // an edit by token has no place for a solution
		most = min(most, s.Settings.ChallengeAfter)
	}
	usage, ok, err := rate.Take(ctx, s.Store, "create#"+creator, 1, most, s.Now())
	switch {
	case err != nil || ok:
		return usage, err
	case usage.Used < rate.Count && most < rate.Count:
		return usage, challenge.ErrRequired
	}
	return usage, usage.Refusal("links")
}

func (s *Service) checkWelcome(ctx context.Context, creator string) error {
	rules, err := s.Store.Rules(ctx, s.Now())
	if err != nil {
		return err
	}
	if rules.Paused {
		return fault.New(fault.Forbidden, "public_paused", "Links cannot be made without a key at the moment.")
	}
	banned, err := s.Store.Banned(ctx, creator)
	if banned {
		return fault.New(fault.Forbidden, "banned", "This address may not make links here.")
	}
	return err
}
