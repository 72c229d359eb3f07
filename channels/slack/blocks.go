package slack

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"

	"goalpost/channels"
	"goalpost/internal/text"
)

// maxFallback keeps a message's text field, at five bytes to a character at worst,
// within the 4,000 that an edit may have. Only notifications show it.
const maxFallback = 750

// compose uses a rich_text block, whose text is never parsed. Neither mrkdwn nor
// the markdown block can escape all its marks.
func compose(part channels.Part) []slack.MsgOption {
	body := richText(part.Text)
	if part.Ping != "" {
		ping := slack.NewRichTextSection(slack.NewRichTextSectionUserElement(string(part.Ping), nil))
		body.Elements = slices.Insert(body.Elements, 0, slack.RichTextElement(ping))
	}
	blocks := []slack.Block{body}
	if len(part.Buttons) > 0 {
		blocks = append(blocks, actions(part.Buttons))
	}
	return append(plain(text.Clip(part.Text.String(), maxFallback)), slack.MsgOptionBlocks(blocks...))
}

func plain(text string) []slack.MsgOption {
	return []slack.MsgOption{slack.MsgOptionText(slackutilsx.EscapeMessage(text), false), slack.MsgOptionParse(false)}
}

func blockSize(text channels.Rich) int {
	encoded, _ := json.Marshal(richText(text)) // strings and booleans always encode
	return len(encoded)
}

func richText(text channels.Rich) *slack.RichTextBlock {
	block := slack.NewRichTextBlock("")
	runs := text.Linked().Runs(channels.Quoted | channels.CodeBlock)
	for i, run := range runs {
		var elements []slack.RichTextSectionElement
		for j, span := range run {
			// Each section starts a line by itself.
			if span.Style&channels.CodeBlock == 0 && j == 0 && i > 0 {
				span.Text = strings.TrimLeft(span.Text, "\n")
			}
			if span.Style&channels.CodeBlock == 0 && j == len(run)-1 {
				span.Text = strings.TrimRight(span.Text, "\n")
			}
			if span.Text != "" {
				elements = append(elements, element(span))
			}
		}
		switch style := run[0].Style; {
		case len(elements) == 0:
		case style&channels.CodeBlock != 0:
			block.Elements = append(block.Elements, &slack.RichTextPreformatted{Type: slack.RTEPreformatted, Elements: elements})
		case style&channels.Quoted != 0:
			block.Elements = append(block.Elements, &slack.RichTextQuote{Type: slack.RTEQuote, Elements: elements})
		default:
			block.Elements = append(block.Elements, slack.NewRichTextSection(elements...))
		}
	}
	return block
}

func element(span channels.Span) slack.RichTextSectionElement {
	has := func(style channels.Style) bool { return span.Style&style != 0 }
	var style *slack.RichTextSectionTextStyle
	if has(channels.Bold | channels.Italic | channels.Strike | channels.Code) {
		style = &slack.RichTextSectionTextStyle{Bold: has(channels.Bold), Italic: has(channels.Italic), Strike: has(channels.Strike), Code: has(channels.Code)}
	}
	if span.Link != "" {
		return slack.NewRichTextSectionLinkElement(span.Link, span.Text, style)
	}
	return slack.NewRichTextSectionTextElement(span.Text, style)
}

// actions shows the first row as buttons and the rest in an overflow menu, unless
// that would have one entry.
func actions(rows [][]channels.Button) *slack.ActionBlock {
	label := func(b channels.Button) *slack.TextBlockObject {
		return slack.NewTextBlockObject(slack.PlainTextType, b.Label, false, false)
	}
	shown, folded := rows[0], slices.Concat(rows[1:]...)
	if len(folded) == 1 {
		shown, folded = slices.Concat(rows...), nil
	}
	var elements []slack.BlockElement
	for i, b := range shown {
		button := slack.NewButtonBlockElement(fmt.Sprint("button-", i), string(b.ID), label(b))
		if i == 0 && len(shown) > 1 {
			button.Style = slack.StylePrimary
		}
		elements = append(elements, button)
	}
	var options []*slack.OptionBlockObject
	for _, b := range folded {
		options = append(options, slack.NewOptionBlockObject(string(b.ID), label(b), nil))
	}
	if len(options) > 0 {
		elements = append(elements, slack.NewOverflowBlockElement("more", options...))
	}
	return slack.NewActionBlock("", elements...)
}
