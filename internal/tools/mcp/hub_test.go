package mcp

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"goalpost/internal/i18n"
	"goalpost/internal/testkit"
)

func TestASlowServerHoldsUpOnlyTheFirstSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(toolA)
		f.fault = on("initialize", hang)
		began, r := time.Now(), against(t, f)
		for range 3 {
			_, lacking := r.For("").Tools(t.Context())
			has(t, lacking, "server s is not available", "still starting")
			same(t, time.Since(began), firstWait.String())
		}
		time.Sleep(startTimeout)
		has(t, r.Status()[0].Cause, "did not answer within 120 seconds")
	})
}

func TestACallThatHasBeenMadeWaitsForItsServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(toolA)
		r := against(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if req.Method == http.MethodPost {
				time.Sleep(2 * firstWait)
			}
			f.ServeHTTP(w, req)
		}))
		for _, needed := range []struct{ tool, want string }{{"other__a", "0"}, {"s__a", "1"}} {
			all, _ := r.For("").Tools(t.Context(), needed.tool)
			same(t, len(all), needed.want)
		}
	})
}

func TestToolsStayWhileAServerIsDownAndAttemptsBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake(toolA)
		r := against(t, f)
		time.Sleep(time.Minute)
		f.set(func() {
			f.session++
			f.fault = on("initialize", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
		})
		f.notify <- ""
		time.Sleep(time.Hour)
		if attempts := len(f.got("initialize")); attempts < 15 || attempts > 21 {
			t.Errorf("%d attempts in an hour", attempts)
		}
		has(t, r.call("", "s__a", hello), "nothing was done", "502")
		f.set(func() { f.fault = nil })
		same(t, r.call("", "s__a", hello), "hello")
	})
}

func TestAnAgentsOwnServersAndAReload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared, own, moved := newFake(toolA, `{"name":"b"}`), newFake(toolA, `{"name":"c"}`), newFake(toolA)
		mux := http.NewServeMux()
		mux.Handle("/mcp", shared)
		mux.Handle("/own", own)
		mux.Handle("/moved", moved)
		config := func(path string) Config {
			c := at(t, "s", fakeURL)
			c.Shared = append(c.Shared, entries{"off": {"url": fakeURL, "disabled": true}}.in(t, "")...)
			c.Agents = map[string]Agent{"ann": {Servers: at(t, "s", "http://localhost"+path).Shared}, "bob": {}}
			return c
		}
		r := serve(t, testkit.Serve(t, mux).Transport, config("/own"))
		same(t, r.offered("ann"), "[s__a s__b s__c]")
		same(t, r.offered("bob"), "[s__a s__b]")
		same(t, r.Status(), "[{ off disabled []  []} { s connected [s__a s__b]  []} {ann s connected [s__a s__c]  []}]")
		r.call("ann", "s__a", hello)
		same(t, []int{len(own.got("tools/call")), len(shared.got("tools/call"))}, "[1 0]")

		held := r.tool("ann", "s__a") // by a turn that is under way
		r.Configure(config("/moved"))
		said, _ := run(t.Context(), held, hello)
		same(t, said, "hello")
		same(t, []int{len(shared.got("initialize")), len(own.got("DELETE")), len(moved.got("tools/call"))}, "[1 1 1]")

		r.Configure(config("/nowhere"))
		same(t, r.offered("ann"), "[]") // not the shared server's, in its place

		r.Configure(Config{Language: i18n.Japanese})
		_, err := run(t.Context(), held, hello)
		has(t, err, "nothing was done", "stopped")
		same(t, len(shared.got("DELETE")), "1")
	})
}

func BenchmarkTools(b *testing.B) {
	var offers []string
	for i := range maxTools {
		offers = append(offers, fmt.Sprintf(`{"name":"tool%d"}`, i))
	}
	r := against(b, newFake(strings.Join(offers, ",")))
	r.await("", "s", is(Connected))
	for b.Loop() {
		r.For("").Tools(b.Context())
	}
}
