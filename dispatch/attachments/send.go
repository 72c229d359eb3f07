package attachments

import (
	"bytes"
	"context"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/outbox"
	"goalpost/internal/durable"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/tools"
	"goalpost/store"
)

// maxSentMiB is at least what any channel takes.
const maxSentMiB = 50

type sendArgs struct {
	tools.Explained
	Path string
}

// Tools returns send_file, for a turn of an agent on a channel. It sends a copy,
// so that what arrives is the file as it was at the call.
func (p *Porter) Tools(agent *agents.Agent, channel channels.Name) []tools.Tool {
	return []tools.Tool{{
		Spec: p.sendSpec,
		Prepare: tools.Typed(func(a sendArgs) (tools.Action, error) {
			if a.Path == "" {
				return tools.Action{}, i18n.Error(i18n.FileNeeds, "path")
			}
			return tools.Action{Run: func(context.Context) (tools.Output, error) { return p.pack(agent, channel, a.Path) }}, nil
		}),
	}}
}

func sendSpec(lang i18n.Language) llm.ToolSpec {
	return tools.Spec(lang, "send_file", i18n.SendFileTool, llm.Property{Name: "path", Schema: llm.Schema{Type: "string"}})
}

func (p *Porter) pack(agent *agents.Agent, to channels.Name, name string) (tools.Output, error) {
	content, name, err := agent.Workspace.Load(name, maxSentMiB)
	var limit int64
	if channel, found := p.Channels[to]; found {
		limit = channel.Capabilities().MaxFile
	}
	parcel := &tools.Parcel{Path: name, Size: int64(len(content)), Made: time.Now()}
	switch {
	case err != nil:
		return tools.Output{}, err
	case len(content) == 0:
		return tools.Output{}, i18n.Error(i18n.SendFileEmpty, name)
	case p.Secrets.In(content):
		return tools.Output{}, i18n.Error(i18n.SendFileSecret, name)
	case limit == 0:
		return tools.Output{Parcel: parcel}, i18n.Error(i18n.SendFileNoWay)
	case parcel.Size > limit:
		return tools.Output{}, i18n.Error(i18n.SendFileSize, name, parcel.Size, limit)
	}
	id, err := p.Vault.Stage(durable.From(bytes.NewReader(content)))
	if err == nil {
		id, err = p.Vault.Keep(id)
	}
	if err != nil {
		return tools.Output{}, err
	}
	parcel.Copy = string(id)
	return tools.Output{Text: p.Language.Text(i18n.SendFileQueued, name, parcel.Size), Parcel: parcel}, nil
}

// Post sends the file that a step gives, if it gives one. It belongs in the
// commit that records the step.
func (p *Porter) Post(tx *store.Tx, to channels.Address, step agents.Step) {
	if step.Result == nil || step.Result.Parcel == nil {
		return
	}
	parcel := step.Result.Parcel
	if parcel.Copy == "" {
		outbox.Say(tx, to, channels.Say(p.Language, i18n.FileNoWay, parcel.Path))
		return
	}
	outbox.Post(tx, to, channels.Message{File: &channels.File{ID: parcel.Copy, Name: sentName(parcel.Path), Size: parcel.Size, Made: parcel.Made}})
}
