package channeltest

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// slackBlock is a block, or anything inside one.
type slackBlock struct {
	Type, URL, Value  string
	ActionID          string `json:"action_id"`
	UserID            string `json:"user_id"`
	Text              slackText
	Elements, Options []slackBlock
}

// slackText is a string, or an object that holds one.
type slackText string

func (t *slackText) UnmarshalJSON(raw []byte) error {
	var object struct{ Text string }
	if json.Unmarshal(raw, &object) == nil {
		*t = slackText(object.Text)
		return nil
	}
	return json.Unmarshal(raw, (*string)(t))
}

var (
	slackPing        = regexp.MustCompile(`<[!@][^>]*>`)
	errInvalidBlocks = errors.New("invalid_blocks")
)

func parseSlackMessage(call Call) (m Message, err error) {
	p := call.Params
	m = Message{Chat: call.Chat, Raw: p.Get("blocks"), Pings: slackPing.FindAllString(p.Get("text"), -1), key: p.Get("metadata")}
	var blocks []slackBlock
	switch {
	case p.Get("text") == "":
		return m, errors.New("no_text")
	case len(p.Get("text")) > 4000:
		return m, errors.New("msg_too_long")
	case utf8.RuneCountInString(m.Raw) > 13_000:
		return m, errors.New("msg_blocks_too_long")
	case json.Unmarshal([]byte(m.Raw), &blocks) != nil || len(blocks) > 50:
		return m, errInvalidBlocks
	}
	for _, block := range blocks {
		switch {
		case len(block.Elements) == 0:
			err = errInvalidBlocks
		case block.Type == "rich_text":
			err = m.readRichText(block)
		case block.Type == "actions":
			err = m.readActions(block)
		default:
			err = errInvalidBlocks // such as one whose text Slack would parse
		}
		if err != nil {
			break
		}
	}
	return m, err
}

func (m *Message) readRichText(block slackBlock) error {
	var sections []string
	for _, section := range block.Elements {
		var text strings.Builder
		for _, e := range section.Elements {
			switch {
			case e.Type == "user":
				m.Pings = append(m.Pings, e.UserID)
			case e.Type != "text" && e.Type != "link", e.Text == "", e.Type == "link" && e.URL == "":
				return errInvalidBlocks
			}
			text.WriteString(string(e.Text))
		}
		if len(section.Elements) == 0 || !slices.Contains([]string{"rich_text_section", "rich_text_quote", "rich_text_preformatted"}, section.Type) {
			return errInvalidBlocks
		} else if text.Len() > 0 {
			sections = append(sections, text.String())
		}
	}
	m.Text = strings.Join(sections, "\n")
	return nil
}

// readActions takes the buttons for one row, and an overflow menu for a second.
func (m *Message) readActions(block slackBlock) error {
	ids := map[string]bool{}
	for _, e := range block.Elements {
		row, choices := 0, []slackBlock{e}
		if e.Type == "overflow" {
			row, choices = 1, e.Options
		}
		if ids[e.ActionID] || row == 1 && (len(choices) < 2 || len(choices) > 5) {
			return errInvalidBlocks
		}
		ids[e.ActionID] = true
		for _, choice := range choices {
			if len(choice.Value) > 75 || utf8.RuneCountInString(string(choice.Text)) > 75 {
				return errInvalidBlocks
			}
			m.addButton(row, string(choice.Text), choice.Value)
		}
	}
	return nil
}
