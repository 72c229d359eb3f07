package llm

import (
	"unicode/utf8"

	"goalpost/internal/media"
)

const (
	usualOutput = 500
	// framing is what a message, a call or a tool costs besides its text.
	framing = 4
	// imageTokens is about what the vendors charge for an image of a megapixel.
	imageTokens = 1500
)

// bytesPerToken turns a file's size into tokens, for files of a usual density.
var bytesPerToken = map[media.Kind]int64{media.Audio: 500, media.Video: 500, media.Document: 50}

// Estimate guesses what a request will use, without a tokenizer and without allocating.
func Estimate(req Request) Usage {
	input := tokens(req.System)
	for _, tool := range req.Tools {
		input += framing + tokens(tool.Name) + tokens(tool.Description) + tokens(tool.Parameters)
	}
	if req.Format != nil {
		input += tokens(req.Format.Schema)
	}
	for _, m := range req.Messages {
		input += framing + tokens(m.Text) + callTokens(m.Calls)
		for _, file := range m.Media {
			if density, sized := bytesPerToken[file.Type.Kind()]; sized {
				// A scan is large, but costs by the page. A guess that is too high would
				// have the request taken for one that cannot fit.
				input += min(int64(len(file.Content))/density, 20*imageTokens)
			} else {
				input += imageTokens
			}
		}
	}
	return Usage{Input: input, Output: usualOutput}
}

func callTokens(calls []ToolCall) (n int64) {
	for _, call := range calls {
		n += framing + tokens(call.Name) + tokens(call.Arguments)
	}
	return n
}

// tokens counts four ASCII characters as one token, two Greek or Cyrillic ones as one,
// and each Chinese, Japanese or Korean one as one. A character's first byte tells which it is.
func tokens[T ~string | ~[]byte](s T) int64 {
	var quarters int64
	for i := range len(s) {
		switch b := s[i]; {
		case b < utf8.RuneSelf:
			quarters++
		case b >= 0xE0:
			quarters += 4
		case b >= 0xC0:
			quarters += 2
		}
	}
	return (quarters + 3) / 4
}
