package bolt

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"goalpost/store"
)

// Numbers are big-endian, so that keys sort as the numbers do. Names end in NUL.

func number(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

func versionOf(raw []byte) store.Version {
	if raw == nil {
		return 0
	}
	return store.Version(binary.BigEndian.Uint64(raw))
}

// decodeRecord copies, because raw is only valid within its transaction.
func decodeRecord(key store.Key, raw []byte) store.Record {
	return store.Record{Key: key, Version: versionOf(raw), Value: bytes.Clone(raw[8:])}
}

func laneName(job store.Job) []byte {
	return []byte(string(job.Queue) + "\x00" + string(job.Lane) + "\x00")
}

func encodeJob(job store.Job) []byte { return append(laneName(job), job.Payload...) }

func decodeJob(raw []byte) store.Job {
	parts := bytes.SplitN(raw, []byte{0}, 3)
	return store.Job{Queue: store.QueueName(parts[0]), Lane: store.Lane(parts[1]), Payload: bytes.Clone(parts[2])}
}

func timerKey(job store.Job) []byte {
	return append(number(uint64(max(0, job.Due.UnixMicro()))), laneName(job)...)
}

func timerDue(key []byte) time.Time { return time.UnixMicro(int64(binary.BigEndian.Uint64(key))) }

func decodeTimer(key, payload []byte) store.Job { return decodeJob(slices.Concat(key[8:], payload)) }
