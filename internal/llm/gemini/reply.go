package gemini

import (
	"encoding/json"
	"errors"
	"iter"
	"reflect"

	"google.golang.org/genai"

	"goalpost/internal/llm"
	"goalpost/internal/llm/wirekit"
)

type reply struct {
	*wirekit.Assembly
	// parts are what goes back to the server.
	parts []*genai.Part
}

func (r *reply) read(stream iter.Seq2[*genai.GenerateContentResponse, error], origin string) error {
	for chunk, err := range stream {
		if inside, ok := errors.AsType[genai.APIError](err); ok {
			body, _ := json.Marshal(inside) // it was read as JSON
			return wirekit.Classify(0, body)
		}
		if err != nil {
			return err
		}
		if r.add(chunk); r.Err() != nil {
			return r.Err()
		}
	}
	if r.Reason == string(genai.FinishReasonMissingThoughtSignature) {
		return &llm.Failure{Kind: llm.Refused, Detail: r.Reason}
	}
	return r.Keep(origin, r.parts)
}

func (r *reply) add(chunk *genai.GenerateContentResponse) {
	r.Text("")
	if u := chunk.UsageMetadata; u != nil && u.PromptTokenCount > 0 {
		// What the provider's tools read, and the thinking, are counted apart.
		r.Usage = llm.Usage{
			Input: int64(u.PromptTokenCount) + int64(u.ToolUsePromptTokenCount), Cached: int64(u.CachedContentTokenCount),
			Output: int64(u.CandidatesTokenCount) + int64(u.ThoughtsTokenCount),
		}
	}
	if feedback := chunk.PromptFeedback; feedback != nil && feedback.BlockReason != "" {
		r.Ending, r.Reason = wirekit.Filtered, string(feedback.BlockReason)
	}
	if len(chunk.Candidates) == 0 || chunk.Candidates[0] == nil {
		return
	}
	candidate := chunk.Candidates[0]
	if candidate.Content != nil {
		for _, part := range candidate.Content.Parts {
			if part != nil {
				r.addPart(part)
			}
		}
	}
	r.addSources(candidate)
	if candidate.FinishReason != "" {
		r.Ending, r.Reason = ending(candidate.FinishReason), string(candidate.FinishReason)
	}
}

func ending(reason genai.FinishReason) wirekit.Ending {
	switch reason {
	case genai.FinishReasonStop:
		return wirekit.Finished
	case genai.FinishReasonMaxTokens, genai.FinishReasonContinuation:
		return wirekit.Length
	case genai.FinishReasonMalformedFunctionCall, genai.FinishReasonMalformedResponse, genai.FinishReasonUnexpectedToolCall,
		genai.FinishReasonOther, genai.FinishReasonUnspecified:
		return wirekit.Cut // the model slipped, and may not again
	default:
		return wirekit.Filtered
	}
}

func (r *reply) addPart(part *genai.Part) {
	switch call := part.FunctionCall; {
	case call != nil:
		started := r.Call(call.ID, call.Name)
		if arguments, err := json.Marshal(call.Args); err == nil && call.Args != nil {
			started.Write(string(arguments))
		}
	case part.ToolCall != nil:
		r.Searched()
		r.Break()
	case part.Thought:
		r.Think(part.Text)
	default:
		r.Text(part.Text)
	}
	r.keep(part)
}

// keep leaves out the summaries of thought, and parts with nothing in them.
// Only a call's signature is required, so one that comes on such a part can go.
func (r *reply) keep(part *genai.Part) {
	bare := *part
	bare.Thought, bare.ThoughtSignature = false, nil
	if reflect.ValueOf(bare).IsZero() || part.Thought && part.ThoughtSignature == nil {
		return
	}
	encoded, _ := json.Marshal(part) // it was read as JSON
	r.Hold(len(encoded))
	r.parts = append(r.parts, part)
}

func (r *reply) addSources(candidate *genai.Candidate) {
	// An empty one comes even when nothing was searched.
	if grounding := candidate.GroundingMetadata; grounding != nil {
		for _, query := range grounding.WebSearchQueries {
			r.Searched(query)
		}
		for _, chunk := range grounding.GroundingChunks {
			if chunk != nil && chunk.Web != nil {
				r.Cite(chunk.Web.URI, chunk.Web.Title)
			}
		}
	}
	if fetched := candidate.URLContextMetadata; fetched != nil {
		for _, page := range fetched.URLMetadata {
			if r.Searched(); page != nil && page.URLRetrievalStatus == genai.URLRetrievalStatusSuccess {
				r.Cite(page.RetrievedURL, "")
			}
		}
	}
}
