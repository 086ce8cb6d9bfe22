package click

import (
	"time"

	"hop/internal/wire"
)

// MaxEncoded bounds the bytes that one click adds to a record.
const MaxEncoded = 360

// Encode returns the stored form of clicks: each distinct string once, then the
// clicks with their strings by position. A typical click takes under 20 bytes.
func Encode(clicks []Click) []byte {
	positions := map[string]int64{}
	dictionary := make(wire.Writer, 0, 128)
	rows := make(wire.Writer, 0, 8+24*len(clicks))
	name := func(s string) {
		position, ok := positions[s]
		if !ok {
			position = int64(len(positions))
			positions[s] = position
			dictionary.String(s)
		}
		rows.Int(position)
	}
	rows.Int(int64(Dimensions))
	rows.Len(len(clicks))
	var previous int64
	for i := range clicks {
		c := &clicks[i]
		name(c.Link.Workspace)
		name(c.Link.ID)
		rows.Int(c.Time.UnixMilli() - previous)
		previous = c.Time.UnixMilli()
		rows.Hash(c.Visitor)
		rows.Bool(c.Bot)
		for _, s := range c.Names {
			name(s)
		}
	}
	w := make(wire.Writer, 0, 4+len(dictionary)+len(rows))
	w.Len(len(positions))
	return append(append(w, dictionary...), rows...)
}

// Decode appends the clicks of record to clicks. Dimensions that are newer than the record are Unknown.
func Decode(clicks []Click, record []byte) ([]Click, error) {
	r := wire.NewReader(record)
	dictionary := make([]string, r.Len())
	for i := range dictionary {
		dictionary[i] = r.String()
	}
	name := func() string {
		if i, ok := r.Index(len(dictionary)); ok {
			return dictionary[i]
		}
		return ""
	}
	stored, _ := r.Index(int(Dimensions) + 1)
	var millis int64
	for range r.Len() {
		var c Click
		c.Link.Workspace, c.Link.ID = name(), name()
		millis += r.Int()
		c.Time, c.Visitor, c.Bot = time.UnixMilli(millis).UTC(), r.Hash(), r.Bool()
		for d := range c.Names {
			c.Names[d] = Unknown
			if d < stored {
				c.Names[d] = name()
			}
		}
		clicks = append(clicks, c)
	}
	return clicks, r.Close()
}
