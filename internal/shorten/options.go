package shorten

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"hop/internal/auth"
	"hop/internal/fault"
	"hop/internal/link"
	"hop/internal/target"
)

// The limits on a link's options. Lengths are in characters.
const (
	MaxTitle     = 500
	MaxTags      = 20
	MaxTagLength = 64
	// MaxTTL is a hundred years, in seconds.
	MaxTTL = 36525 * 24 * 60 * 60
)

// Request is a link as a caller asks for it.
type Request struct {
	URL        string
	CustomCode string
	Reuse      bool
	Title      string
	Tags       []string
	// RedirectStatus is zero for the default.
	RedirectStatus int
	TTL            *int64
	ExpiresAt      string
	Cache          link.CacheMode
}

// options checks and tidies what r asks for.
func (s *Service) options(caller auth.Caller, r Request, now time.Time) (o link.Options, err error) {
	if o.Target, err = s.checkTarget(caller, r.URL); err != nil {
		return o, err
	}
	if o.Title, err = checkText("invalid_title", "The title", r.Title, MaxTitle); err != nil {
		return o, err
	}
	if o.Tags, err = checkTags(r.Tags); err != nil {
		return o, err
	}
	if o.RedirectStatus, err = checkStatus(r.RedirectStatus); err != nil {
		return o, err
	}
	if o.Cache, err = checkCache(r.Cache); err != nil {
		return o, err
	}
	if r.TTL != nil {
		o.TTL = *r.TTL
	}
	o.ExpiresAt, err = checkExpiry(r.TTL, r.ExpiresAt, now)
	return o, err
}

func (s *Service) checkTarget(caller auth.Caller, raw string) (string, error) {
	t, err := target.Parse(raw)
	switch {
	case err != nil:
		return "", err
	case s.Own.Contains(t):
		return "", fault.New(fault.Invalid, "own_host", "%s is this shortener itself, so the link could loop.", t.Host)
	case t.Private && !caller.HasKey():
		return "", fault.New(fault.Invalid, "private_host", "%s is a private or loopback host. A link to it needs a key.", t.Host)
	}
	return t.URL, nil
}

func checkText(code, what, text string, limit int) (string, error) {
	text = strings.TrimSpace(text)
	if length := utf8.RuneCountInString(text); length > limit {
		return "", fault.New(fault.Invalid, code, "%s has %d characters, and the limit is %d.", what, length, limit)
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", fault.New(fault.Invalid, code, "%s holds a line break or another control character.", what)
	}
	return text, nil
}

// checkTags drops empty and repeated tags.
func checkTags(raw []string) ([]string, error) {
	var tags []string
	for _, tag := range raw {
		tag, err := checkText("invalid_tags", "A tag", tag, MaxTagLength)
		if err != nil {
			return nil, err
		}
		if tag != "" && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
		if len(tags) > MaxTags {
			return nil, fault.New(fault.Invalid, "invalid_tags", "A link has at most %d tags.", MaxTags)
		}
	}
	return tags, nil
}

func checkStatus(status int) (int, error) {
	switch status = cmp.Or(status, http.StatusFound); status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return status, nil
	}
	return 0, fault.New(fault.Invalid, "invalid_redirect_status", "redirectStatus %d is not 301, 302, 307 or 308.", status)
}

func checkCache(mode link.CacheMode) (link.CacheMode, error) {
	switch mode {
	case "", link.CacheAuto:
		return "", nil
	case link.CacheAlways, link.CacheNever:
		return mode, nil
	}
	return "", fault.New(fault.Invalid, "invalid_cache", "cache %.20q is not auto, always or never.", mode)
}

func checkExpiry(ttl *int64, expiresAt string, now time.Time) (time.Time, error) {
	const code = "invalid_expiry"
	switch {
	case ttl != nil && expiresAt != "":
		return time.Time{}, fault.New(fault.Invalid, code, "Give ttl or expiresAt, not both.")
	case ttl != nil && (*ttl < 1 || *ttl > MaxTTL):
		return time.Time{}, fault.New(fault.Invalid, code, "ttl %d is not between 1 and %d seconds.", *ttl, int64(MaxTTL))
	case ttl != nil:
		return now.Add(time.Duration(*ttl) * time.Second), nil
	case expiresAt == "":
		return time.Time{}, nil
	}
	t, err := time.Parse(time.RFC3339, strings.ToUpper(expiresAt))
	if t = t.UTC(); err != nil || t.Year() > 9999 {
		return time.Time{}, fault.New(fault.Invalid, code, "expiresAt %.40q is not an RFC 3339 time such as 2030-01-31T12:00:00Z.", expiresAt)
	}
	if !t.After(now) {
		return time.Time{}, fault.New(fault.Invalid, code, "expiresAt %s is not in the future.", t.Format(time.RFC3339))
	}
	return t, nil
}
