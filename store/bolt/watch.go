package bolt

import (
	"slices"
	"sync"

	"goalpost/store"
)

type watchers struct {
	mu    sync.Mutex
	byKey map[store.Key][]chan struct{}
}

// Watch implements [store.Store].
func (s *Store) Watch(key store.Key) (changed <-chan struct{}, stop func()) {
	w, c := &s.watchers, make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byKey == nil {
		w.byKey = map[store.Key][]chan struct{}{}
	}
	w.byKey[key] = append(w.byKey[key], c)
	return c, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.byKey[key] = slices.DeleteFunc(w.byKey[key], func(other chan struct{}) bool { return other == c })
		if len(w.byKey[key]) == 0 {
			delete(w.byKey, key)
		}
	}
}

func (w *watchers) notify(writes map[store.Key][]byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.byKey[store.Anything] {
		signal(c)
	}
	for key := range writes {
		for _, c := range w.byKey[key] {
			signal(c)
		}
	}
}
