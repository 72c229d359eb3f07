package backend

import (
	"hash/crc32"
	"slices"
	"sync"

	"goalpost/store"
)

// Topic stands for a key, and for a few others by chance. It is the same in every process.
type Topic uint32

// TopicOf returns a key's.
func TopicOf(key store.Key) Topic { return Topic(crc32.ChecksumIEEE([]byte(key))) }

// Topics returns those that a commit of these writes signals.
func Topics(writes map[store.Key][]byte) []Topic {
	topics := append(make([]Topic, 0, len(writes)+1), TopicOf(store.Anything))
	for key := range writes {
		topics = append(topics, TopicOf(key))
	}
	return topics
}

// Watchers implements [store.Store.OnChange]. The zero value is ready for use.
type Watchers struct {
	mu      sync.Mutex
	byTopic map[Topic][]*func()
}

// OnChange has signal called for the key's topic.
func (w *Watchers) OnChange(key store.Key, signal func()) (stop func()) {
	topic := TopicOf(key)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byTopic == nil {
		w.byTopic = map[Topic][]*func(){}
	}
	w.byTopic[topic] = append(w.byTopic[topic], &signal)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.byTopic[topic] = slices.DeleteFunc(w.byTopic[topic], func(other *func()) bool { return other == &signal })
		if len(w.byTopic[topic]) == 0 {
			delete(w.byTopic, topic)
		}
	}
}

// Notify signals those who watch the topics.
func (w *Watchers) Notify(topics ...Topic) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, topic := range topics {
		w.signal(topic)
	}
}

// NotifyAll is for when it is not known what has changed.
func (w *Watchers) NotifyAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for topic := range w.byTopic {
		w.signal(topic)
	}
}

func (w *Watchers) signal(topic Topic) {
	for _, signal := range w.byTopic[topic] {
		(*signal)()
	}
}
