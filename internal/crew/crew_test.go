package crew_test

import (
	"bytes"
	"context"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"goalpost/internal/crew"
)

func TestNoFunctionWaitsForAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c crew.Crew
		c.Go(t.Context(), func() {})
		synctest.Wait()
		const many = 50
		began, release := make(chan struct{}, many), make(chan struct{})
		defer close(release)
		for range many {
			c.Go(t.Context(), func() { began <- struct{}{}; <-release })
		}
		synctest.Wait()
		if len(began) != many {
			t.Errorf("%d of %d are running", len(began), many)
		}
	})
}

func TestAFunctionRunsThoughItsContextHasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		var ran bool
		new(crew.Crew).Go(ctx, func() { ran = true })
		synctest.Wait()
		if !ran {
			t.Error("it did not run")
		}
	})
}

func TestAGoroutineIsUsedAgainAndLeavesWhenThereIsNoMoreToDo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c crew.Crew
		for range 10 {
			c.Go(t.Context(), func() {})
			synctest.Wait()
		}
		if n := members(); n != 1 {
			t.Errorf("ten in a row took %d goroutines", n)
		}
		<-time.After(time.Second)
		if n := members(); n != 0 {
			t.Errorf("%d are left", n)
		}
	})
}

func members() int {
	stacks := make([]byte, 1<<20)
	return bytes.Count(stacks[:runtime.Stack(stacks, true)], []byte("(*Crew).work("))
}
