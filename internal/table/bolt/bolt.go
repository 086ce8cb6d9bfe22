// Package bolt is Hop's table in one local file, for `hop serve`.
package bolt

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"hop/internal/table"
)

// ErrLocked means that another process has the file open.
var ErrLocked = errors.New("in use by another process")

var (
	itemsBucket = []byte("items")
	indexBucket = []byte("index")
	feedsBucket = []byte("feeds")
)

// Table implements table.Table and table.Feed.
type Table struct {
	db      *bbolt.DB
	commits chan *commit
	closing chan struct{}
	closed  chan struct{}

	mu      sync.Mutex
	changed chan struct{} // closed and replaced when a feed gains an entry
}

// Open opens or creates the file at path, and holds it until Close.
func Open(path string) (*Table, error) {
	options := &bbolt.Options{
		Timeout: 200 * time.Millisecond,
		// The free list is rebuilt on open instead of being written by every commit.
		NoFreelistSync: true,
		FreelistType:   bbolt.FreelistMapType,
	}
	if runtime.GOOS != "windows" { // where a mapping takes its size on disk
		options.InitialMmapSize = 1 << 30 // growing the mapping stops all readers
	}
	db, err := bbolt.Open(path, 0o600, options)
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = ErrLocked
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	if err := db.Update(createBuckets); err != nil {
		return nil, errors.Join(fmt.Errorf("prepare %s: %w", path, err), db.Close())
	}
	t := &Table{
		db:      db,
		commits: make(chan *commit),
		closing: make(chan struct{}),
		closed:  make(chan struct{}),
		changed: make(chan struct{}),
	}
	go t.commitLoop()
	return t, nil
}

func createBuckets(tx *bbolt.Tx) error {
	for _, name := range [][]byte{itemsBucket, indexBucket, feedsBucket} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	return nil
}

// Close finishes the writes under way and releases the file.
func (t *Table) Close() error {
	close(t.closing)
	<-t.closed
	return t.db.Close()
}

func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w (%w)", table.ErrUnavailable, err)
}
