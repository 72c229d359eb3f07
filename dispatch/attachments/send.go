package attachments

import (
	"context"
	"io/fs"
	"time"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/outbox"
	"goalpost/internal/digest"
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
	if !agent.SendsFiles {
		return nil
	}
	return []tools.Tool{{
		Spec: p.sendSpec,
		Prepare: tools.Typed(func(a sendArgs) (tools.Action, error) {
			if a.Path == "" {
				return tools.Action{}, i18n.Error(i18n.FileNeeds, "path")
			}
			return tools.Action{Run: func(context.Context) (tools.Output, error) { return p.pack(agent, channel, a.Path) }, Paths: []string{a.Path}}, nil
		}),
	}}
}

func sendSpec(lang i18n.Language) llm.ToolSpec {
	return tools.Spec(lang, "send_file", i18n.SendFileTool, llm.Property{Name: "path", Schema: llm.Schema{Type: "string"}})
}

func (p *Porter) pack(agent *agents.Agent, to channels.Name, name string) (output tools.Output, err error) {
	if output.Parcel, err = p.Pack(agent, to, name); err == nil {
		output.Text = p.Language.Text(i18n.SendFileQueued, output.Parcel.Path, output.Parcel.Size)
	}
	return output, err
}

// Pack copies a file for sending. For a chat that takes no files it returns an
// error, and also a parcel that says so.
func (p *Porter) Pack(agent *agents.Agent, to channels.Name, name string) (*tools.Parcel, error) {
	content, name, err := agent.Workspace.Load(name, maxSentMiB)
	if err != nil {
		return nil, err
	}
	return p.Wrap(to, name, content)
}

// Wrap is Pack for content that is at hand.
func (p *Porter) Wrap(to channels.Name, name string, content []byte) (*tools.Parcel, error) {
	var limit int64
	if channel, found := p.Channels[to]; found {
		limit = channel.Capabilities().MaxFile
	}
	parcel := &tools.Parcel{Path: name, File: digest.Of(content), Made: time.Now()}
	switch {
	case len(content) == 0:
		return nil, i18n.Error(i18n.SendFileEmpty, name)
	case p.Secrets.InFile(content):
		return nil, i18n.Error(i18n.SendFileSecret, name)
	case limit == 0:
		return parcel, i18n.Error(i18n.SendFileNoWay)
	case parcel.Size > limit:
		return nil, i18n.Error(i18n.SendFileSize, name, parcel.Size, limit)
	}
	id, err := p.Vault.Put(content)
	if err != nil {
		return nil, err
	}
	parcel.Copy = string(id)
	return parcel, nil
}

// Unpack returns a parcel's content: its copy, or else the agent's file if that is still the same.
func (p *Porter) Unpack(agent *agents.Agent, parcel tools.Parcel) ([]byte, error) {
	content, err := fs.ReadFile(p.Vault, parcel.Copy)
	if err != nil {
		content, _, err = agent.Workspace.Load(parcel.Path, maxSentMiB)
	}
	if err != nil || digest.Of(content) != parcel.File {
		return nil, i18n.Error(i18n.FileLinkGone)
	}
	return content, nil
}

// Post sends the file that a step gives, if it gives one. It belongs in the
// commit that records the step.
func (p *Porter) Post(tx *store.Tx, to channels.Address, step agents.Step) {
	if parcel := step.Parcel(); parcel != nil {
		outbox.Post(tx, to, p.Message(*parcel))
	}
}

// Message returns the message that carries a parcel, or says why none can.
func (p *Porter) Message(parcel tools.Parcel) channels.Message {
	if parcel.Copy == "" {
		return channels.Message{Text: channels.Say(p.Language, i18n.FileNoWay, parcel.Path)}
	}
	return channels.Message{File: &channels.File{ID: parcel.Copy, Name: sentName(parcel.Path), Size: parcel.Size, Made: parcel.Made}}
}
