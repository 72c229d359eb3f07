package postgres

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"

	"goalpost/internal/backoff"
	"goalpost/store"
	"goalpost/store/backend"
)

// channel is where each transaction says which topics it has touched.
const channel = "goalpost"

// These keys are for the store's own news. No record can have one.
const (
	timerKey store.Key = "\x00timers"
	fleetKey store.Key = "\x00fleet"
)

var timerTopic, fleetTopic = backend.TopicOf(timerKey), backend.TopicOf(fleetKey)

// tellFleet ends a statement that changes the nodes or the holds.
var tellFleet = ` RETURNING pg_notify('` + channel + `', '` + announcement("", fleetTopic) + `')`

// maxTopics fit the 8,000 bytes of a notification. For more, it names none, which stands for all.
const maxTopics = 1400

func announcement(from store.NodeID, topics ...backend.Topic) string {
	var packed []byte
	if topics = slices.Compact(slices.Sorted(slices.Values(topics))); len(topics) <= maxTopics {
		for _, topic := range topics {
			packed = binary.BigEndian.AppendUint32(packed, uint32(topic))
		}
	}
	return string(from) + " " + base64.StdEncoding.EncodeToString(packed)
}

func (s *Store) hear(announcement string) {
	from, encoded, _ := strings.Cut(announcement, " ")
	if store.NodeID(from) == s.id { // whose watchers were told at once
		return
	}
	packed, _ := base64.StdEncoding.DecodeString(encoded)
	if len(packed) == 0 {
		s.watchers.NotifyAll()
	}
	for ; len(packed) >= 4; packed = packed[4:] {
		s.watchers.Notify(backend.Topic(binary.BigEndian.Uint32(packed)))
	}
}

// OnChange implements [store.Store].
func (s *Store) OnChange(key store.Key, signal func()) (stop func()) {
	return s.watchers.OnChange(key, signal)
}

// listenLoop has its own connection. On the node's session, notifications that a frozen process
// does not read would keep the server from seeing it as idle.
func (s *Store) listenLoop() {
	for s.life.Err() == nil {
		if s.present() {
			_ = s.listen(s.life) // an outage is reported by the session
		}
		_ = backoff.Sleep(s.life, retryEvery)
	}
}

func (s *Store) listen(ctx context.Context) error {
	conn, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `SET idle_session_timeout = 0; LISTEN `+channel); err != nil {
		return err
	}
	s.watchers.NotifyAll() // of what was missed
	for {
		heard, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		s.hear(heard.Payload)
	}
}
