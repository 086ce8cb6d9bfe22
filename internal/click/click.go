// Package click turns visits into the clicks and batches that Hop stores.
package click

import (
	"net/netip"
	"time"

	"hop/internal/link"
)

// Visit is a redirect as it was served. It holds an address, so it is never stored.
type Visit struct {
	Link      link.Ref
	Time      time.Time
	Address   netip.Addr
	Country   string
	UserAgent string
	Referer   string
	// Query is the short link's own, as it was sent.
	Query string
	// Variant is the rule, side of a split or fallback that chose the target, if one did.
	Variant string
}

// Dimension is something that clicks are broken down by.
type Dimension int

// Stored records list the dimensions in this order: add new ones at the end.
const (
	Referrer Dimension = iota
	Country
	Device
	Browser
	OS
	Channel
	UTMSource
	UTMCampaign
	Variant
	Dimensions // how many there are
)

// Keys names each dimension in a query and in CSV.
var Keys = [Dimensions]string{"referrer", "country", "device", "browser", "os", "channel", "utmSource", "utmCampaign", "variant"}

// Names with a meaning of their own.
const (
	Direct  = "direct"
	Unknown = "unknown"
	None    = "none"
	// A click's channel is one of these two.
	ByLink = "link"
	ByQR   = "qr"
)

// MaxLengths is the most bytes in each dimension's names. The bounds on stored items rest on it.
var MaxLengths = [Dimensions]int{Referrer: 100, Country: 7, Device: 7, Browser: 32, OS: 16, Channel: 7, UTMSource: 64, UTMCampaign: 64, Variant: 32}

// Click is what Hop keeps of a visit.
type Click struct {
	Link link.Ref
	// Time is in whole milliseconds.
	Time time.Time
	// Visitor is a keyed hash of the workspace, network and user agent.
	Visitor uint64
	Bot     bool
	Names   [Dimensions]string
}

// Clip drops what does not count of v's headers, so that a waiting visit holds little memory.
func (v *Visit) Clip() {
	v.UserAgent, v.Referer, v.Query = clip(v.UserAgent), clip(v.Referer), clip(v.Query)
}
