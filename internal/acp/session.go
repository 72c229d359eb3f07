package acp

import (
	"context"
	"encoding/base64"
	"net/url"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"goalpost/internal/i18n"
	"goalpost/internal/media"
)

// converse opens a session and has the prompt answered in it.
func (t *turn) converse(ctx context.Context) error {
	t.clock.set(t.handshake, silence{i18n.Error(i18n.ACPNoHandshake, t.handshake.Seconds())})
	// With no capability offered, the agent uses its own files and terminals.
	agent, err := sdk.SendRequest[sdk.InitializeResponse](t.conn, ctx, sdk.AgentMethodInitialize,
		sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	if err != nil {
		return err
	}
	if agent.ProtocolVersion != sdk.ProtocolVersionNumber {
		return i18n.Error(i18n.ACPVersion, agent.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	t.logins = agent.AuthMethods
	session, err := sdk.SendRequest[sdk.NewSessionResponse](t.conn, ctx, sdk.AgentMethodSessionNew,
		sdk.NewSessionRequest{Cwd: t.job.Folder, McpServers: []sdk.McpServer{}})
	if err != nil {
		return err
	}
	t.clock.set(t.Timeout, i18n.Error(i18n.ACPTimedOut, t.Timeout.Seconds()))
	answer, err := t.prompt(ctx, sdk.PromptRequest{SessionId: session.SessionId, Prompt: t.blocks(agent)})
	if err != nil {
		return err
	}
	return t.record.conclude(answer)
}

// prompt cancels the session when ctx ends, and waits on: the answer says what was spent.
func (t *turn) prompt(ctx context.Context, request sdk.PromptRequest) (sdk.PromptResponse, error) {
	if err := context.Cause(ctx); err != nil {
		return sdk.PromptResponse{}, err
	}
	regardless, cancelled := context.WithoutCancel(ctx), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(cancelled)
		_ = t.conn.SendNotification(regardless, sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: request.SessionId}) // or else it is killed
	})
	defer func() {
		if !stop() {
			<-cancelled
		}
	}()
	return sdk.SendRequest[sdk.PromptResponse](t.conn, regardless, sdk.AgentMethodSessionPrompt, request)
}

// blocks returns the job's prompt, and those of its files that the agent takes.
func (t *turn) blocks(agent sdk.InitializeResponse) []sdk.ContentBlock {
	takes := agent.AgentCapabilities.PromptCapabilities
	// Codex's adapter accepts a PDF, but only pastes its base64 into the model's text.
	readsPDF := takes.EmbeddedContext && (agent.AgentInfo == nil || !strings.HasSuffix(agent.AgentInfo.Name, "codex-acp"))
	paragraphs := []string{t.job.Prompt}
	var files []sdk.ContentBlock
	for _, m := range t.job.Media {
		data, mime := base64.StdEncoding.EncodeToString(m.Content), string(m.Type)
		switch kind := m.Type.Kind(); {
		case kind == media.Image && takes.Image:
			files = append(files, sdk.ImageBlock(data, mime))
		case kind == media.Audio && takes.Audio:
			files = append(files, sdk.AudioBlock(data, mime))
		case kind == media.Document && readsPDF:
			blob := sdk.BlobResourceContents{Uri: "attachment:" + url.PathEscape(m.Name), MimeType: &mime, Blob: data}
			files = append(files, sdk.ResourceBlock(sdk.EmbeddedResourceResource{BlobResourceContents: &blob}))
		default:
			paragraphs = append(paragraphs, t.Language.Text(i18n.ACPMediaLeftOut, m.Name, mime))
		}
	}
	return append([]sdk.ContentBlock{sdk.TextBlock(strings.Join(paragraphs, "\n\n"))}, files...)
}
