package channeltest

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// parseHTML returns the text that a reader sees. It is stricter than Telegram:
// the tags must also be well-formed XML, and nest as the Bot API's rules say.
func parseHTML(source string) (string, error) {
	decoder := xml.NewDecoder(strings.NewReader(source))
	var visible strings.Builder
	var open []string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return visible.String(), nil
		} else if err != nil {
			return "", err
		}
		switch t := token.(type) {
		case xml.CharData:
			visible.Write(t)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.StartElement:
			if !allowed(open, t.Name.Local) {
				return "", fmt.Errorf("unsupported start tag %q within %q", t.Name.Local, open)
			}
			open = append(open, t.Name.Local)
		default:
			return "", fmt.Errorf("unsupported markup %q", t)
		}
	}
}

func allowed(open []string, tag string) bool {
	within := strings.TrimPrefix(strings.Join(open, " "), "blockquote")
	switch tag {
	case "blockquote":
		return len(open) == 0
	case "pre":
		return within == ""
	case "code":
		return within == "" || strings.TrimSpace(within) == "pre"
	case "b", "i", "s", "a":
		return !slices.Contains(open, "pre") && !slices.Contains(open, "code")
	}
	return false
}
