package main

import (
	"cmp"
	"maps"
	"slices"

	"goalpost/internal/config"
	"goalpost/internal/llm"
	"goalpost/internal/llm/openai"
	"goalpost/internal/llm/wires"
)

// connect builds every model, and notes why one that is in use cannot be.
func (s *setup) connect() {
	alone := map[string]llm.Model{}
	for name, m := range s.settings.Models {
		price := llm.Price{Input: m.Price.Input, Cached: m.Price.CachedInput, Written: m.Price.CacheWrite, Output: m.Price.Output}
		alone[name] = &llm.Reliable{Name: name, Price: price, Wire: wires.Protocols[m.Protocol].New(s.wire(m)), Secrets: s.secrets}
		var transcriber llm.Transcriber = llm.ReliableTranscriber{Wire: openai.New(s.wire(m)), Secrets: s.secrets}
		if m.Needs() != "" {
			alone[name], transcriber = llm.Missing(m.Needs()), llm.Missing(m.Needs())
		}
		if name == s.settings.Attachments.TranscriptionModel {
			s.transcriber = transcriber
		}
	}
	s.models = maps.Clone(alone)
	for name, m := range s.settings.Models {
		if m.Fallback != "" {
			s.models[name] = llm.Fallback{
				Primary: alone[name], PrimaryName: name, Second: alone[m.Fallback], SecondName: m.Fallback,
				Carries: wires.Protocols[s.settings.Models[m.Fallback].Protocol].Carries, Language: s.language(),
			}
		}
	}
	var used []string
	for _, id := range slices.Sorted(maps.Keys(s.settings.Agents)) {
		if agent := s.settings.Agents[id]; agent.Runtime != config.ACPRuntime {
			used = append(used, agent.Model)
		}
	}
	for _, name := range append(used, s.settings.Dispatch.JudgeModel) {
		if missing, ok := alone[name].(llm.Missing); ok {
			s.caveat = cmp.Or(s.caveat, missing.Err())
		}
	}
}

func (s setup) wire(m config.Model) llm.Config {
	c := llm.Config{BaseURL: m.BaseURL, Model: m.Model, APIKey: m.APIKey, Client: s.client, MaxOutputTokens: int64(m.MaxOutputTokens)}
	for _, tool := range m.ProviderTools {
		c.Tools = append(c.Tools, llm.ProviderTool(tool))
	}
	return c
}
