package line

import (
	api "github.com/line/line-bot-sdk-go/v8/linebot/messaging_api"

	"goalpost/channels"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// maxAltText is for notifications, and within any limit that LINE has had.
const maxAltText = 190

// compose writes plain text, in which nothing pings. Buttons need a Flex message:
// a template has too little room for text, and quick replies vanish at the next message.
func (c *Channel) compose(part channels.Part) api.MessageInterface {
	if part.File != nil {
		return &api.TextMessage{Text: c.config.Language.Text(i18n.FileLink, part.File.Name, c.link(*part.File), linkDays)}
	}
	body := part.Text.Plain().String()
	if len(part.Buttons) == 0 {
		return &api.TextMessage{Text: body}
	}
	footer := &api.FlexBox{Layout: api.FlexBoxLAYOUT_VERTICAL, Spacing: "sm"}
	for i, buttons := range part.Buttons {
		row := &api.FlexBox{Layout: api.FlexBoxLAYOUT_HORIZONTAL, Spacing: "sm"}
		for j, button := range buttons {
			style := api.FlexButtonSTYLE_SECONDARY
			if i+j == 0 && len(buttons) > 1 {
				style = api.FlexButtonSTYLE_PRIMARY
			}
			row.Contents = append(row.Contents, &api.FlexButton{
				Flex: 1, Style: style, Height: api.FlexButtonHEIGHT_SM, AdjustMode: api.FlexButtonADJUST_MODE_SHRINK_TO_FIT,
				Action: &api.PostbackAction{Label: button.Label, Data: string(button.ID), DisplayText: button.Label},
			})
		}
		footer.Contents = append(footer.Contents, row)
	}
	return &api.FlexMessage{AltText: text.Clip(body, maxAltText), Contents: &api.FlexBubble{
		Size:   api.FlexBubbleSIZE_GIGA,
		Body:   &api.FlexBox{Layout: api.FlexBoxLAYOUT_VERTICAL, Contents: []api.FlexComponentInterface{&api.FlexText{Text: body, Wrap: true, Size: "sm"}}},
		Footer: footer,
	}}
}
