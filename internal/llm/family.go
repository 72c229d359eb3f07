package llm

import (
	"path"
	"regexp"
	"strings"
)

var (
	// makers lists the models that go by another name than their family.
	makers = []struct {
		family string
		name   func() *regexp.Regexp
	}{
		{"gpt", pattern(`gpt|^o\d|codex`)}, {"claude", pattern(`claude|opus|sonnet|haiku`)}, {"gemini", pattern(`gemini|gemma`)},
		{"mistral", pattern(`stral|mixtral`)}, {"qwen", pattern(`qwen|qwq`)}, {"llama", pattern(`llama`)},
	}
	firstWord = pattern(`\pL+`)
)

// Family guesses, from a model's id, which others share its blind spots.
func Family(id string) string {
	id = path.Base(strings.ToLower(id))
	for _, maker := range makers {
		if maker.name().MatchString(id) {
			return maker.family
		}
	}
	return firstWord().FindString(id)
}
