package shlink

import "strings"

type redirects struct {
	BaseURL         *string `json:"baseUrlRedirect"`
	Regular404      *string `json:"regular404Redirect"`
	InvalidShortURL *string `json:"invalidShortUrlRedirect"`
}

type domain struct {
	Domain    string    `json:"domain"`
	IsDefault bool      `json:"isDefault"`
	Redirects redirects `json:"redirects"`
}

func (c *call) ownAuthority() string {
	_, rest, _ := strings.Cut(c.Settings.BaseURL, "://")
	return rest
}

// domain returns the link.Address's Domain for what Shlink calls an authority.
func (c *call) domain(authority string) (string, error) {
	if authority == "" || authority == "DEFAULT" || strings.EqualFold(authority, c.ownAuthority()) {
		return "", nil
	}
	return "", errNoDomain
}

func listDomains(c *call) error {
	return answerUnder(c, "domains", struct {
		Data     []domain  `json:"data"`
		Defaults redirects `json:"defaultRedirects"`
	}{Data: []domain{{Domain: c.ownAuthority(), IsDefault: true}}})
}
