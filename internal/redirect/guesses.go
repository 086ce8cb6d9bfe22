package redirect

import (
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"hop/internal/fault"
)

const (
	// An address may ask for freeMisses unknown codes at once, and then for one every missEvery.
	freeMisses = 100
	missEvery  = 200 * time.Millisecond
	// maxWait is the longest queue of one address's lookups.
	maxWait     = time.Second
	maxSuspects = 10_000
)

var errGuessing = &fault.Error{
	Kind: fault.TooMany, Code: "too_many_misses", Detail: "This address has asked for many unknown codes. Try again in a moment.", RetryAfter: 2 * time.Second,
}

// guesses slows an address that asks for many unknown codes, on one instance. Only misses count
// against it, so any number of real visitors can share an address. Once it is over its allowance,
// all of its lookups queue: if only the misses did, a quick answer would give a hit away.
type guesses struct {
	mu sync.Mutex
	// paidOff is when each address will have its whole allowance again.
	paidOff *simplelru.LRU[netip.Addr, time.Time]
}

func newGuesses() *guesses {
	paidOff, _ := simplelru.NewLRU[netip.Addr, time.Time](maxSuspects, nil) // fails only for a size below one
	return &guesses{paidOff: paidOff}
}

// turn returns how long a lookup must wait. One that waits has been charged as a miss.
func (g *guesses) turn(network netip.Addr, now time.Time) (wait time.Duration, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	paidOff, known := g.paidOff.Get(network)
	if wait = paidOff.Sub(now) - (freeMisses-1)*missEvery; !known || wait <= 0 {
		return 0, nil
	}
	if wait > maxWait {
		return 0, errGuessing
	}
	g.paidOff.Add(network, paidOff.Add(missEvery))
	return wait, nil
}

// charge counts a miss, or with -1 takes one back.
func (g *guesses) charge(network netip.Addr, misses time.Duration, now time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	paidOff, _ := g.paidOff.Get(network)
	if paidOff.Before(now) {
		paidOff = now
	}
	g.paidOff.Add(network, paidOff.Add(misses*missEvery))
}
