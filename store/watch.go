package store

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// Anything is a key to [Watch], which every commit signals.
const Anything Key = "*"

// Watch is [Store.OnChange] for those who wait on a channel.
func Watch(s Store, key Key) (changed <-chan struct{}, stop func()) {
	c := make(chan struct{}, 1)
	return c, s.OnChange(key, func() { Signal(c) })
}

// Signal wakes the reader of a channel of capacity 1, without ever blocking.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// ErrUnwanted is the cause with which [While] ends its context.
var ErrUnwanted = errors.New("the work is no longer wanted")

// While returns a context that ends once wanted reports false, which is asked
// whenever key changes. A change made before the call goes unnoticed, so read
// the key after it. The caller must call stop.
//
// Between changes it costs no goroutine, since thousands of jobs may be waiting.
func While(ctx context.Context, s Store, key Key, wanted func(*Tx) bool) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	var due atomic.Bool
	var asking sync.Mutex
	var checks sync.WaitGroup
	check := func() {
		asking.Lock()
		defer asking.Unlock()
		due.Store(false)
		var still bool
		if err := View(ctx, s, func(tx *Tx) { still = wanted(tx) }); err == nil && !still {
			cancel(ErrUnwanted)
		}
	}
	unwatch := s.OnChange(key, func() {
		if !due.Swap(true) {
			checks.Go(check)
		}
	})
	return ctx, func() { unwatch(); cancel(nil); checks.Wait() }
}

// Unwanted reports whether work that ran under a context from [While] failed
// with err because it was no longer wanted.
func Unwanted(ctx context.Context, err error) bool {
	return errors.Is(err, ErrUnwanted) || errors.Is(context.Cause(ctx), ErrUnwanted)
}
