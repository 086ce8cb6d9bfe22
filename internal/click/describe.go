package click

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"hop/internal/agent"
)

// MaxHeader is how much of a User-Agent or Referer decides a click.
const MaxHeader = 512

// remembered bounds a Describer's memory. Real traffic repeats a few hundred user agents.
const remembered = 4096

// Describer turns visits into clicks. It is not safe for concurrent use.
type Describer struct {
	mac     hash.Hash
	scratch []byte
	agents  map[string]agent.Agent
}

// NewDescriber returns a Describer that hashes visitors with the deployment's secret.
func NewDescriber(secret []byte) *Describer {
	return &Describer{mac: hmac.New(sha256.New, secret), agents: map[string]agent.Agent{}}
}

// Describe returns v's click, which shares no memory with v's headers.
func (d *Describer) Describe(v Visit) Click {
	userAgent := Clip(v.UserAgent)
	a := d.agent(userAgent)
	return Click{
		Link:    v.Link,
		Time:    time.UnixMilli(v.Time.UnixMilli()).UTC(),
		Visitor: d.visitor(v.Link.Workspace, v.Address, userAgent),
		Bot:     a.Bot,
		Names: [Dimensions]string{
			Referrer: referrer(Clip(v.Referer)),
			Country:  country(v.Country),
			Device:   a.Device,
			Browser:  a.Browser,
			OS:       a.OS,
		},
	}
}

// Clip returns what counts of a header, without keeping a longer one in memory.
func Clip(header string) string {
	if len(header) > MaxHeader {
		return strings.Clone(header[:MaxHeader])
	}
	return header
}

func (d *Describer) agent(userAgent string) agent.Agent {
	a, ok := d.agents[userAgent]
	if !ok {
		if len(d.agents) == remembered {
			clear(d.agents)
		}
		a = agent.Parse(userAgent)
		d.agents[strings.Clone(userAgent)] = a
	}
	return a
}

// visitor includes the workspace, so that two workspaces cannot match their visitors.
func (d *Describer) visitor(workspace string, address netip.Addr, userAgent string) uint64 {
	network := Network(address).As16()
	b := append(d.scratch[:0], "visitor\x00"...)
	b = append(append(b, workspace...), 0)
	b = append(append(b, network[:]...), userAgent...)
	d.mac.Reset()
	d.mac.Write(b)
	d.scratch = d.mac.Sum(b[:0])
	return binary.BigEndian.Uint64(d.scratch)
}

// Network returns what stands for one subscriber: an IPv4 address, or the /64
// within which an IPv6 device keeps changing its address.
func Network(address netip.Addr) netip.Addr {
	if address = address.Unmap(); address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address
}

// referrer keeps only the host: the rest of a referring URL can identify a person.
func referrer(header string) string {
	if header == "" {
		return Direct
	}
	scheme, rest, _ := strings.Cut(header, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end] // a bad escape in the path does not spoil the host
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil {
		return Unknown
	}
	host := strings.TrimPrefix(strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), "www.")
	if host == "" || len(host) > MaxLengths[Referrer] || strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789._:-") != "" {
		return Unknown
	}
	return host
}

func country(code string) string {
	if len(code) != 2 || strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return Unknown
	}
	return strings.Clone(code)
}
