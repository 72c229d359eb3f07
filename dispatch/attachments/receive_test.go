package attachments

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/internal/i18n"
	"goalpost/internal/media"
	"goalpost/internal/secret"
	"goalpost/internal/tools/files"
	"goalpost/internal/vault"
)

// literal is a channel whose files hold their own Ref.
type literal struct{ channels.Channel }

func (literal) Fetch(_ context.Context, a channels.Attachment, w io.Writer) error {
	_, err := io.WriteString(w, a.Ref)
	return err
}

func receive(t *testing.T, work string, sent ...channels.Attachment) ([]File, error) {
	porter := New(Options{Vault: vault.New(t.TempDir()), Channels: map[channels.Name]channels.Channel{"chat": literal{}}})
	agent := &agents.Agent{Workspace: files.New(work, i18n.English, secret.Set{}), Carries: []media.Type{media.WAV}}
	return porter.Receive(t.Context(), Delivery{From: "chat", To: agent, Attachments: sent, Folder: "inbox"})
}

func TestAFileThatCannotBeSavedTakesTheOthersWithIt(t *testing.T) {
	work := t.TempDir()
	if err := os.MkdirAll(filepath.Join(work, "inbox", "b.txt"), 0o700); err != nil {
		t.Fatal(err)
	}
	_, err := receive(t, work, channels.Attachment{Name: "a.txt", Ref: "a"}, channels.Attachment{Name: "b.txt", Ref: "b"})
	left, _ := os.ReadDir(filepath.Join(work, "inbox"))
	if err == nil || !strings.Contains(err.Error(), "b.txt could not be saved") || len(left) != 1 || !left[0].IsDir() {
		t.Errorf("got %v, and the inbox holds %v", err, left)
	}
}

func TestARecordingIsNamedForItsFormat(t *testing.T) {
	for name, want := range map[string]string{"memo.mp3": "memo.wav", "memo": "memo.wav", "": "file.wav"} {
		got, err := receive(t, t.TempDir(), channels.Attachment{Name: name, Ref: "RIFF\x00\x00\x00\x00WAVEfmt "})
		if err != nil || got[0].Name != want {
			t.Errorf("%q: got %+v, %v", name, got, err)
		}
	}
}
