// Package backup is the file that carries a deployment: gzipped lines of JSON, with a header, an item a line, and a count.
package backup

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"time"

	"hop/internal/fault"
	"hop/internal/store"
	"hop/internal/table"
)

// format is the version of the file. Each item has its own.
const format = 1

const pageItems = 500

// line is any one of the three kinds.
type line struct {
	HopBackup int       `json:"hopBackup,omitempty"`
	MadeAt    time.Time `json:"madeAt,omitzero"`

	Partition      string    `json:"pk,omitempty"`
	Sort           string    `json:"sk,omitempty"`
	IndexPartition string    `json:"ipk,omitempty"`
	IndexSort      string    `json:"isk,omitempty"`
	Format         int       `json:"fmt,omitempty"`
	Data           []byte    `json:"data,omitempty"`
	Count          int64     `json:"n,omitempty"`
	Topic          string    `json:"topic,omitempty"`
	Expires        time.Time `json:"ttl,omitzero"`

	Items *int `json:"items,omitempty"`
}

// Write returns how many items it has written.
func Write(w io.Writer, items store.Items, now time.Time) (n int, err error) {
	packed := gzip.NewWriter(w)
	lines := json.NewEncoder(packed)
	if err := lines.Encode(line{HopBackup: format, MadeAt: now.UTC()}); err != nil {
		return 0, err
	}
	err = items(func(page []table.Item) (err error) {
		for _, i := range page {
			n++
			err = cmp.Or(err, lines.Encode(line{
				Partition: i.Key.Partition, Sort: i.Key.Sort, IndexPartition: i.Index.Partition, IndexSort: i.Index.Sort,
				Format: i.Format, Data: i.Data, Count: i.Count, Topic: i.Topic, Expires: i.Expires.UTC(),
			}))
		}
		return err
	})
	if err != nil {
		return n, err
	}
	return n, errors.Join(lines.Encode(line{Items: &n}), packed.Close())
}

// Open checks the whole file, and returns its items and their number.
func Open(file *io.SectionReader) (items store.Items, n int, err error) {
	items = func(visit func([]table.Item) error) error {
		return read(io.NewSectionReader(file, 0, file.Size()), visit)
	}
	err = items(func(page []table.Item) error {
		n += len(page)
		return store.CheckFormats(page)
	})
	return items, n, err
}

func damaged(cause error) error {
	return fault.New(fault.Invalid, "invalid_file", "This is not a whole file from `hop backup`: %v.", cause)
}

func read(r io.Reader, visit func([]table.Item) error) error {
	packed, err := gzip.NewReader(r)
	if err != nil {
		return damaged(err)
	}
	lines := json.NewDecoder(packed)
	var header line
	if err := lines.Decode(&header); err != nil || header.HopBackup == 0 {
		return damaged(cmp.Or(err, errors.New("it has no header")))
	}
	if header.HopBackup != format {
		return fault.New(fault.Invalid, "invalid_file", "The backup has format %d, and this Hop reads format %d. Upgrade Hop.", header.HopBackup, format)
	}
	var page []table.Item
	for n := 0; ; n++ {
		var l line
		if err := lines.Decode(&l); err != nil {
			return damaged(err)
		}
		if l.Items != nil {
			if _, err := lines.Token(); *l.Items != n || err != io.EOF { // the end is where gzip checks its sum
				return damaged(cmp.Or(err, errors.New("its count is wrong")))
			}
			return visit(page)
		}
		page = append(page, table.Item{
			Key: table.Key{Partition: l.Partition, Sort: l.Sort}, Index: table.Key{Partition: l.IndexPartition, Sort: l.IndexSort},
			Format: l.Format, Data: l.Data, Count: l.Count, Topic: l.Topic, Expires: l.Expires,
		})
		if len(page) == pageItems {
			if err := visit(page); err != nil {
				return err
			}
			page = nil
		}
	}
}
