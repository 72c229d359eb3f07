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
		name   *regexp.Regexp
	}{
		{"gpt", regexp.MustCompile(`gpt|^o\d|codex`)}, {"claude", regexp.MustCompile(`claude|opus|sonnet|haiku`)}, {"gemini", regexp.MustCompile(`gemini|gemma`)},
		{"mistral", regexp.MustCompile(`stral|mixtral`)}, {"qwen", regexp.MustCompile(`qwen|qwq`)}, {"llama", regexp.MustCompile(`llama`)},
	}
	firstWord = regexp.MustCompile(`\pL+`)
)

// Family guesses, from a model's id, which others share its blind spots.
func Family(id string) string {
	id = path.Base(strings.ToLower(id))
	for _, maker := range makers {
		if maker.name.MatchString(id) {
			return maker.family
		}
	}
	return firstWord.FindString(id)
}
