package store

import (
	"context"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"fmt"
)

// recordFormat is the first byte of every record and job; JSON follows it.
const recordFormat = '1'

func (tx *Tx) encode[V any](value V) []byte {
	body, err := json.Marshal(value)
	tx.Fail(err)
	return append([]byte{recordFormat}, body...)
}

// decoding reads what encode has written in one pass, where json.Unmarshal would check it first.
var decoding = jsonv2.JoinOptions(json.DefaultOptionsV1(), json.ReportErrorsWithLegacySemantics(false), jsonv2.MatchCaseInsensitiveNames(false))

func decode(raw []byte, into any) error {
	if len(raw) == 0 || raw[0] != recordFormat {
		return fmt.Errorf("its format, %q, is unknown to this release", raw[:min(1, len(raw))])
	}
	return jsonv2.Unmarshal(raw[1:], into, decoding)
}

// Table is the records of one type, under ids of one type. Its value is its name.
type Table[ID ~string, V any] string

// Key returns the key of a record, for [Watch].
func (t Table[ID, V]) Key(id ID) Key { return Key(string(t) + "/" + string(id)) }

// Get reads a record. The transaction commits only if it is still the same.
func (t Table[ID, V]) Get(tx *Tx, id ID) (value V, found bool) { return t.load(tx, id, true) }

// Peek reads a record without the commit depending on it.
func (t Table[ID, V]) Peek(tx *Tx, id ID) (value V, found bool) { return t.load(tx, id, false) }

func (t Table[ID, V]) load(tx *Tx, id ID, check bool) (value V, found bool) {
	key := t.Key(id)
	raw := tx.get(key, check)
	if raw == nil {
		return value, false
	}
	return t.decode(tx, key, raw), true
}

func (Table[ID, V]) decode(tx *Tx, key Key, raw []byte) (value V) {
	if err := decode(raw, &value); err != nil {
		tx.Fail(fmt.Errorf("store: record %s: %w", key, err))
	}
	return value
}

// Put writes a record.
func (t Table[ID, V]) Put(tx *Tx, id ID, value V) { tx.write(t.Key(id), tx.encode(value)) }

// Delete removes a record, if there is one.
func (t Table[ID, V]) Delete(tx *Tx, id ID) { tx.write(t.Key(id), nil) }

// Query is a [Range] over a table's ids. A query sees only committed records,
// not the transaction's own writes, and the commit does not depend on them.
type Query struct {
	Prefix, From, Before string
	Limit                int
	Reverse              bool
}

func (t Table[ID, V]) records(tx *Tx, q Query) []Record {
	r := Range{Prefix: t.Key(ID(q.Prefix)), From: t.Key(ID(q.From)), Limit: q.Limit, Reverse: q.Reverse}
	if q.Before != "" {
		r.Before = t.Key(ID(q.Before))
	}
	return tx.scan(r)
}

// Scan returns the values that q selects, in the order of their ids.
func (t Table[ID, V]) Scan(tx *Tx, q Query) []V {
	records := t.records(tx, q)
	values := make([]V, len(records))
	for i, r := range records {
		values[i] = t.decode(tx, r.Key, r.Value)
	}
	return values
}

// page is how many records [Table.Each] holds at once.
const page = 256

// Each visits every record in the order of their ids, until visit fails. It is no
// snapshot, and holds up no commit.
func (t Table[ID, V]) Each(ctx context.Context, s Store, visit func(ID, V) error) error {
	for prefix, from := t.Key(""), t.Key(""); ; {
		records, err := s.Scan(ctx, Range{Prefix: prefix, From: from, Limit: page})
		for _, r := range records {
			var value V
			err := decode(r.Value, &value)
			if err == nil {
				err = visit(ID(r.Key[len(prefix):]), value)
			}
			if from = r.Key + "\x01"; err != nil {
				return err
			}
		}
		if err != nil || len(records) < page {
			return err
		}
	}
}

// Count returns how many records q selects.
func (t Table[ID, V]) Count(tx *Tx, q Query) int { return len(t.records(tx, q)) }

// DeleteAll removes the records that q selects and returns their number.
func (t Table[ID, V]) DeleteAll(tx *Tx, q Query) int {
	records := t.records(tx, q)
	for _, r := range records {
		tx.write(r.Key, nil)
	}
	return len(records)
}

// Ordinal writes a non-negative number so that ids sort as the numbers do.
func Ordinal[N ~int | ~int64](n N) string { return fmt.Sprintf("%019d", n) }
