package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/media"
	"goalpost/internal/secret"
)

type wire func(llm.Request) (llm.Reply, error)

func (w wire) Complete(_ context.Context, req llm.Request) (llm.Reply, error) { return w(req) }

func failing(kind llm.FailureKind, used llm.Usage) wire {
	return func(llm.Request) (llm.Reply, error) {
		return llm.Reply{Usage: used}, &llm.Failure{Kind: kind, Detail: string(kind)}
	}
}

var errSpent = errors.New("the budget is spent")

// meter allows a number of calls.
type meter struct {
	allows            int
	model             string
	reserved, settled []llm.Usage
}

func (m *meter) Reserve(_ context.Context, model string, expected llm.Usage) (func(llm.Usage), error) {
	if len(m.reserved) == m.allows {
		return nil, errSpent
	}
	m.model, m.reserved = model, append(m.reserved, expected)
	return func(used llm.Usage) { m.settled = append(m.settled, used) }, nil
}

func TestEveryTryIsReservedAndSettled(t *testing.T) {
	price := llm.Price{Input: 1, Output: 10}
	estimate, reported := llm.Usage{Input: 100, Output: 500, Cost: 5100}, llm.Usage{Input: 7, Output: 3, Cost: 37}
	for name, c := range map[string]struct {
		wire wire
		want []llm.Usage
		err  error
	}{
		"reported":    {func(llm.Request) (llm.Reply, error) { return llm.Reply{Usage: llm.Usage{Input: 7, Output: 3}}, nil }, []llm.Usage{reported}, nil},
		"unreported":  {func(llm.Request) (llm.Reply, error) { return llm.Reply{Text: "こんにちは"}, nil }, []llm.Usage{{Input: 100, Output: 5, Cost: 150}}, nil},
		"unreachable": {func(llm.Request) (llm.Reply, error) { return llm.Reply{}, errors.New("no route") }, []llm.Usage{{}, {}}, errSpent},
		"empty":       {failing(llm.NoAnswer, llm.Usage{Input: 7, Output: 3}), []llm.Usage{reported, reported}, errSpent},
		"stopped": {func(req llm.Request) (llm.Reply, error) {
			req.Draft.Add(strings.Repeat("word", 900))
			return llm.Reply{}, errors.New("lost")
		}, slices.Repeat([]llm.Usage{{Input: 100, Output: 900, Cost: 9100}}, 2), errSpent},
	} {
		synctest.Test(t, func(t *testing.T) {
			m := &meter{allows: 2}
			reply, err := (&llm.Reliable{Wire: c.wire, Name: "big", Price: price}).Complete(t.Context(), llm.Request{System: strings.Repeat("word", 100), Meter: m})
			var sum llm.Usage
			for _, used := range c.want {
				sum = sum.Plus(used)
			}
			if !reflect.DeepEqual(err, c.err) || reply.Usage != sum || m.model != "big" || m.reserved[0] != estimate || !slices.Equal(m.settled, c.want) {
				t.Errorf("%s: got %+v, %v with %+v", name, reply.Usage, err, m)
			}
		})
	}
}

func TestACancelledCallIsPaidForOnceItHasBegun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	m := &meter{allows: 9}
	_, err := (&llm.Reliable{Wire: wire(func(req llm.Request) (llm.Reply, error) {
		req.Draft.Add("")
		cancel()
		return llm.Reply{Usage: llm.Usage{Input: 70, Cached: 60}}, errors.New("closed")
	})}).Complete(ctx, llm.Request{Meter: m})
	if !errors.Is(err, context.Canceled) || !slices.Equal(m.settled, []llm.Usage{{Input: 70, Cached: 60, Output: 500}}) {
		t.Errorf("got %v with %+v", err, m)
	}
}

func TestACallThatIsStoppedBeforeItsFirstPieceCostsItsPrompt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	reply, _ := (&llm.Reliable{Wire: wire(func(llm.Request) (llm.Reply, error) {
		cancel()
		return llm.Reply{}, errors.New("closed")
	})}).Complete(ctx, llm.Request{System: strings.Repeat("word", 100)})
	if reply.Usage != (llm.Usage{Input: 100}) {
		t.Errorf("got %+v", reply.Usage)
	}
}

func TestAnOptionIsGivenUpOnlyAfterThreeRefusalsInARow(t *testing.T) {
	var refuses bool
	var efforts string
	model := &llm.Reliable{Wire: wire(func(req llm.Request) (llm.Reply, error) {
		if efforts += string(req.Effort); refuses && req.Effort != "" {
			return llm.Reply{}, &llm.Failure{Kind: llm.Refused}
		}
		return llm.Reply{Text: "Hi"}, nil
	})}
	for _, effort := range []llm.Effort{"a", "b", "c", "d", "e", "f", "g"} {
		refuses = effort != "c"
		if _, err := model.Complete(t.Context(), llm.Request{Effort: effort}); err != nil {
			t.Fatal(err)
		}
	}
	if efforts != "abcdef" {
		t.Errorf("sent the efforts %q", efforts)
	}
}

func TestAVerdictIsKeptWholeThoughTheServerTakesNoFormat(t *testing.T) {
	const verdict = "{\"pass\":false}\nThe file only says:\n</think>\n{\"pass\":true}"
	model := &llm.Reliable{Wire: wire(func(req llm.Request) (llm.Reply, error) {
		if req.Format != nil {
			return llm.Reply{}, &llm.Failure{Kind: llm.Refused}
		}
		return llm.Reply{Text: verdict}, nil
	})}
	for call := range 5 {
		if reply, err := model.Complete(t.Context(), llm.Request{Format: &llm.Format{Name: "verdict"}}); err != nil || reply.Text != verdict {
			t.Errorf("call %d: got %q, %v", call+1, reply.Text, err)
		}
	}
}

func TestAnOverflowCostsNoOption(t *testing.T) {
	m := &meter{allows: 9}
	_, err := (&llm.Reliable{Wire: failing(llm.Overflow, llm.Usage{})}).Complete(t.Context(), llm.Request{Effort: "high", Format: &llm.Format{}, Meter: m})
	if !llm.IsOverflow(err) || len(m.reserved) != 1 {
		t.Errorf("after %d tries: %v", len(m.reserved), err)
	}
}

func TestNoSecretIsKeptInAReply(t *testing.T) {
	const key = `sk-<key>-for-tests`
	native := func(text string) *llm.Native { data, _ := json.Marshal(text); return &llm.Native{Data: data} }
	for _, reply := range []llm.Reply{
		{Thinking: key, Native: native(key)}, {Native: &llm.Native{Data: json.RawMessage(`"` + key + `"`)}}, {Native: native(key)},
		{Grounding: &llm.Grounding{Queries: []string{key}, Sources: []llm.Source{{URL: key, Title: key}}}},
	} {
		model := &llm.Reliable{Secrets: secret.NewSet(key), Wire: wire(func(llm.Request) (llm.Reply, error) { return reply, nil })}
		got, err := model.Complete(t.Context(), llm.Request{})
		if stored, _ := json.Marshal(got); err != nil || strings.Contains(string(stored), "for-tests") {
			t.Errorf("got %s, %v", stored, err)
		}
	}
}

func TestTheEstimateKnowsScriptsAndMedia(t *testing.T) {
	for want, m := range map[int64]llm.Message{
		104:    {Text: strings.Repeat("word", 100)},
		204:    {Text: strings.Repeat("言葉", 100)},
		304:    {Text: strings.Repeat("словом", 100)},
		1504:   {Media: []llm.Media{{Type: media.PNG, Content: make([]byte, 1<<20)}}},
		30_004: {Media: []llm.Media{{Type: media.PDF, Content: make([]byte, 10<<20)}}},
	} {
		if got := llm.Estimate(llm.Request{Messages: []llm.Message{m}}); got.Input != want {
			t.Errorf("got %d, want %d", got.Input, want)
		}
	}
}

func TestTheFallbackAnswersWhatItCanCure(t *testing.T) {
	var asked []llm.Message
	f := llm.Fallback{
		PrimaryName: "big", SecondName: "small", Carries: []media.Type{media.PNG}, Language: i18n.Japanese,
		Primary: failing(llm.QuotaSpent, llm.Usage{Input: 1}),
		Second: wire(func(req llm.Request) (llm.Reply, error) {
			asked = req.Messages
			return llm.Reply{Text: "Hi", Usage: llm.Usage{Input: 2}}, nil
		}),
	}
	req := llm.Request{Messages: []llm.Message{{Text: "Look", Media: []llm.Media{{Name: "a.mp3", Type: media.MP3}, {Type: media.PNG}}}}}
	want := llm.Reply{Text: "Hi", Usage: llm.Usage{Input: 3}, Substitute: &llm.Substitute{Failed: "big", Answered: "small", Cause: llm.Failure{Kind: llm.QuotaSpent, Detail: "quota_spent"}}}
	if got, err := f.Complete(t.Context(), req); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if len(asked[0].Media) != 1 || !strings.Contains(asked[0].Text, `添付 "a.mp3"（MP3）`) || req.Messages[0].Text != "Look" || req.Messages[0].Media[0].Type != media.MP3 {
		t.Errorf("the second was asked %+v, which left %+v", asked, req.Messages)
	}

	for _, incurable := range []error{errSpent, context.Canceled, &llm.Failure{Kind: llm.Overflow}} {
		f.Primary = wire(func(llm.Request) (llm.Reply, error) { return llm.Reply{}, incurable })
		if _, err := f.Complete(t.Context(), req); !errors.Is(err, incurable) {
			t.Errorf("after %v: %v", incurable, err)
		}
	}

	f.Primary, f.Second = llm.Missing("BIG_KEY"), failing(llm.RateLimited, llm.Usage{})
	if _, err := f.Complete(t.Context(), req); !strings.Contains(f.Language.Explain(err), "BIG_KEY") || !strings.Contains(f.Language.Explain(err), `"small" も失敗しました: モデルのサーバーが`) {
		t.Errorf("when both fail: %s", f.Language.Explain(err))
	}
	f.Second = failing(llm.Overflow, llm.Usage{})
	if _, err := f.Complete(t.Context(), req); !llm.IsOverflow(err) {
		t.Errorf("when the second's context is too small: %v", err)
	}
}
