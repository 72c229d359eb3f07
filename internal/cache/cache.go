// Package cache remembers answers that cost a call to a platform.
package cache

import (
	"sync"
	"time"
)

const (
	// lifetime is how long a changed name or a lost membership can go unnoticed.
	lifetime   = 10 * time.Minute
	maxEntries = 10_000
)

// Cache is safe for concurrent use. Its zero value is empty.
type Cache[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]entry[V]
}

type entry[V any] struct {
	value   V
	expires time.Time
}

// Get returns the value for key, from load if it has none. Errors are not kept.
func (c *Cache[K, V]) Get(key K, load func() (V, error)) (V, error) {
	c.mu.Lock()
	known := c.entries[key]
	c.mu.Unlock()
	if time.Now().Before(known.expires) {
		return known.value, nil
	}
	value, err := load()
	if err != nil {
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || len(c.entries) >= maxEntries {
		c.entries = map[K]entry[V]{}
	}
	c.entries[key] = entry[V]{value, time.Now().Add(lifetime)}
	return value, nil
}
