// Package shortcode makes codes, and holds the rules for those that people choose.
package shortcode

import (
	"crypto/hmac"
	"crypto/sha256"
	"io"
	"math/rand/v2"
	"slices"
	"strings"

	goaway "github.com/TwiN/go-away"

	"hop/internal/fault"
	"hop/internal/link"
	"hop/internal/wire"
)

// Alphabet lacks the characters that are mistaken for each other in print: 0, O, 1, l and I.
const Alphabet = "23456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"

// The lengths of a custom code without a key.
const (
	minPublic = 4
	maxPublic = 20
)

// reserved is the first segments of Hop's routes, and the two that API Gateway answers itself.
var reserved = []string{"api", "app", "assets", "bulk", "health", "ping", "rest", "sping", "static"}

// Generate returns an unguessable code that spells no profanity.
func Generate(source io.Reader, length int) (string, error) {
	random := make([]byte, 2*length)
	for {
		if _, err := io.ReadFull(source, random); err != nil {
			return "", err
		}
		code := make([]byte, 0, length)
		for _, b := range random {
			// Bytes past the last whole alphabet would favour its first characters.
			if int(b) < 256/len(Alphabet)*len(Alphabet) && len(code) < length {
				code = append(code, Alphabet[int(b)%len(Alphabet)])
			}
		}
		if len(code) == length && !Reserved(string(code)) && !goaway.IsProfane(string(code)) {
			return string(code), nil
		}
	}
}

// Derive returns a code that depends only on its arguments, and is unguessable without secret.
func Derive(secret []byte, length int, parts ...string) string {
	var message wire.Writer
	for _, part := range parts {
		message.String(part)
	}
	mac := hmac.New(sha256.New, secret)
	mac.Write(message)
	code, _ := Generate(rand.NewChaCha8([32]byte(mac.Sum(nil))), length) // ChaCha8 never fails, and its stream is specified
	return code
}

// Reserved reports whether code is one of Hop's own paths, in any letter case.
func Reserved(code string) bool { return slices.Contains(reserved, strings.ToLower(code)) }

// CheckCustom returns an error that names the rule which code breaks.
func CheckCustom(code string, hasKey bool) error {
	switch {
	case Reserved(code):
		return fault.New(fault.Invalid, "reserved_code", "The code %q is reserved for Hop's own routes.", code)
	case !link.Possible(code):
		return fault.New(fault.Invalid, "invalid_code", "A code has 1 to %d characters, which are A to Z, a to z, digits, - and _.", link.MaxCodeLength)
	case !hasKey && (len(code) < minPublic || len(code) > maxPublic):
		return fault.New(fault.Invalid, "invalid_code", "Without a key, a code has %d to %d characters.", minPublic, maxPublic)
	}
	return nil
}
