package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"goalpost/store"
)

// line is a record if it has a key, and otherwise a job.
type line struct {
	Key   name      `json:"key,omitempty"`
	Queue name      `json:"queue,omitempty"`
	Lane  name      `json:"lane,omitempty"`
	Due   time.Time `json:"due,omitzero"`
	Value []byte    `json:"value"`
}

// recordStart is how the line of a record begins.
var recordStart = []byte(`{"key":`)

// name is percent-encoded, since JSON would replace any bytes that are not UTF-8.
type name string

func (n name) MarshalText() ([]byte, error) {
	return []byte(strings.ReplaceAll(url.PathEscape(string(n)), "%2F", "/")), nil
}

func (n *name) UnmarshalText(encoded []byte) error {
	plain, err := url.PathUnescape(string(encoded))
	*n = name(plain)
	return err
}

// lastLine ends a dump, so that a part of one cannot pass for all of it. It is not archived.
func lastLine(lines int64) []byte { return fmt.Appendf(nil, "{\"lines\":%d}\n", lines) }

// Dump writes all that db holds at one moment, for [Source.Dump].
func Dump(ctx context.Context, db store.Store, w io.Writer) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	out := json.NewEncoder(buffered)
	var lines int64
	put := func(l line) error {
		lines++
		return out.Encode(l)
	}
	err := db.Dump(ctx,
		func(r store.Record) error { return put(line{Key: name(r.Key), Value: r.Value}) },
		func(j store.Job) error {
			return put(line{Queue: name(j.Queue), Lane: name(j.Lane), Due: j.Due.UTC(), Value: j.Payload})
		})
	if err == nil {
		_, err = buffered.Write(lastLine(lines))
	}
	return cmp.Or(err, buffered.Flush())
}

// partBytes is the size from which a part of the store is closed. A tar entry needs its
// size in advance, and the parts spare a temporary file.
const partBytes = 1 << 20

var errDumpCut = errors.New("the store was not read to its end")

// splitDump cuts a dump into parts of whole lines, and counts those.
func splitDump(dump io.Reader, count *Contents, write func(part []byte) error) error {
	lines := bufio.NewReaderSize(dump, 64<<10)
	var part []byte
	for {
		next, err := lines.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF):
			return errDumpCut
		case err != nil:
			return err
		case bytes.HasPrefix(next, recordStart):
			count.Records++
		case bytes.Equal(next, lastLine(count.Records+count.Jobs)):
			_, err := io.Copy(io.Discard, lines) // for an error that comes after it
			return cmp.Or(err, write(part))
		default:
			count.Jobs++
		}
		if part = append(part, next...); len(part) >= partBytes {
			if err := write(part); err != nil {
				return err
			}
			part = part[:0]
		}
	}
}

// readPart returns the commit that restores one part.
func readPart(part io.Reader) (store.Batch, error) {
	batch := store.Batch{Writes: map[store.Key][]byte{}}
	for in := json.NewDecoder(part); ; {
		var l line
		switch err := in.Decode(&l); {
		case errors.Is(err, io.EOF):
			return batch, nil
		case err != nil:
			return batch, err
		case l.Key == "":
			batch.Jobs = append(batch.Jobs, store.Job{Queue: store.QueueName(l.Queue), Lane: store.Lane(l.Lane), Due: l.Due, Payload: l.Value})
		case l.Value == nil: // which would delete it
			batch.Writes[store.Key(l.Key)] = []byte{}
		default:
			batch.Writes[store.Key(l.Key)] = l.Value
		}
	}
}

var errStoreHasData = errors.New("the store already has data")

func checkEmpty(ctx context.Context, db store.Store) error {
	return db.Dump(ctx, func(store.Record) error { return errStoreHasData }, func(store.Job) error { return errStoreHasData })
}
