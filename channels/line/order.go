package line

import (
	"sync"

	"goalpost/channels"
)

// order keeps a chat's requests in the order in which they came, though each first
// waits for its senders' names.
type order struct {
	mu sync.Mutex
	// latest is closed when a chat's latest request is done.
	latest map[channels.ChatID]chan struct{}
}

// join takes a request's place. The caller must call done, after awaitEarlier.
func (o *order) join(arrivals []arrival) (awaitEarlier, done func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.latest == nil {
		o.latest = map[channels.ChatID]chan struct{}{}
	}
	own := make(chan struct{})
	var earlier []chan struct{}
	for _, a := range arrivals {
		if before := o.latest[a.Where.Chat]; before != nil && before != own {
			earlier = append(earlier, before)
		}
		o.latest[a.Where.Chat] = own
	}
	awaitEarlier = func() {
		for _, before := range earlier {
			<-before
		}
	}
	return awaitEarlier, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		close(own)
		for _, a := range arrivals {
			if o.latest[a.Where.Chat] == own {
				delete(o.latest, a.Where.Chat)
			}
		}
	}
}
