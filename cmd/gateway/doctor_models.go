package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"goalpost/internal/config"
	"goalpost/internal/doctor"
	"goalpost/internal/llm"
	"goalpost/internal/llm/openai"
	"goalpost/internal/llm/wires"
	"goalpost/internal/media"
)

// silence is a WAV file of a quarter of a second: 4,000 samples of 16 bits, at 16 kHz.
func silence() []byte {
	const header = "RIFF\x64\x1f\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00data\x40\x1f\x00\x00"
	return append([]byte(header), make([]byte, 8000)...)
}

// modelChecks call each model in use once, with no retry and no fallback to hide a failure.
func (s setup) modelChecks() (checks []doctor.Check) {
	add := func(title, name string, call func(context.Context, config.Model) error) {
		if m, found := s.settings.Models[name]; found {
			checks = append(checks, doctor.Check{Name: title + " " + name, Run: func(ctx context.Context) []doctor.Finding { return checkModel(ctx, m, call).Alone() }})
		}
	}
	for _, name := range sortedKeys(s.modelsInUse()) {
		add("model", name, func(ctx context.Context, m config.Model) error {
			_, err := wires.Protocols[m.Protocol].New(s.wire(m)).Complete(ctx, llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Reply with the word OK."}}})
			return err
		})
	}
	add("transcription model", s.settings.Attachments.TranscriptionModel, func(ctx context.Context, m config.Model) error {
		_, err := openai.New(s.wire(m)).Transcribe(ctx, llm.Media{Name: "silence.wav", Type: media.WAV, Content: silence()})
		return err
	})
	return checks
}

// modelsInUse may hold names that are not under [models].
func (s setup) modelsInUse() map[string]bool {
	used := map[string]bool{s.settings.Dispatch.JudgeModel: true, config.DefaultModel: true} // the judge falls back on that
	for _, agent := range s.settings.Agents {
		if agent.Runtime != config.ACPRuntime {
			used[agent.Model] = true
		}
		if team := agent.Team.Over(s.settings.Team); team.Asked() {
			for _, member := range team.Roles {
				used[member.Model] = true
			}
		}
	}
	for _, name := range sortedKeys(used) {
		used[s.settings.Models[name].Fallback] = true
	}
	return used
}

var modelFixes = map[llm.FailureKind]string{
	llm.KeyRefused:  "Give it a key that is valid on this server.",
	llm.QuotaSpent:  "Add credit to the account, or use another key.",
	llm.NotFound:    "Correct the model's name or the server's address.",
	llm.Unavailable: "Check that the server is up, and its address.",
}

func checkModel(ctx context.Context, m config.Model, call func(context.Context, config.Model) error) doctor.Finding {
	if m.Needs() != "" {
		return doctor.Unusable.Says("the environment variable %s is not set", m.Needs()).Remedy("Set it, or choose a model with `gateway init`.")
	}
	began := time.Now()
	err := call(ctx, m)
	if err == nil {
		return doctor.Fine.Says("%s answers in %.1f s", m.Model, time.Since(began).Seconds())
	}
	kind := llm.Unavailable // for one that got no answer at all
	if failure, ok := errors.AsType[*llm.Failure](err); ok {
		kind = failure.Kind
	}
	if kind == llm.RateLimited {
		return doctor.Doubtful.Says("%v", err).Remedy("Try again in a minute.")
	}
	return doctor.Unusable.Says("%s at %s: %v", m.Model, m.BaseURL, err).Remedy("%s", cmp.Or(modelFixes[kind], "Check the protocol, the model's name, the key and any max_output_tokens."))
}
