package dispatch_test

import (
	"bytes"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"goalpost/channels/channeltest"
	"goalpost/internal/llm"
	"goalpost/internal/llm/llmtest"
	"goalpost/internal/llm/openai"
	"goalpost/internal/testkit"
	"goalpost/internal/vault"
)

func photo(width, height int) channeltest.File {
	var content bytes.Buffer
	_ = png.Encode(&content, image.NewGray(image.Rect(0, 0, width, height)))
	return channeltest.File{Content: content.Bytes()}
}

// starting returns a file of some size that starts with magic bytes.
func starting(name, magic string, size int) channeltest.File {
	return channeltest.File{Name: name, Content: append([]byte(magic), make([]byte, size-len(magic))...)}
}

const (
	pdf  = "%PDF-1.7\n"
	wav  = "RIFF\x00\x00\x00\x00WAVEfmt "
	mp4  = "\x00\x00\x00\x18ftypmp42"
	opus = "OggS\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x13OpusHead"
)

func (r *rig) attach(text string, files ...channeltest.File) {
	r.owner.Post(channeltest.Post{Text: text, Files: files})
}

// kept returns the files under a folder of the home.
func (r *rig) kept(folder string) (names []string) {
	_ = filepath.WalkDir(filepath.Join(r.home, folder), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, entry.Name())
		}
		return nil
	})
	return names
}

func TestAnAlbumIsOneTurn(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		album := []channeltest.File{photo(1, 1), photo(2, 2), photo(3, 3)}
		u := r.member.In(group, 0)
		u.Post(channeltest.Post{Text: "for the others", Files: album})
		u.Post(channeltest.Post{Text: "@our_bot compare these", Files: album})
		u.Say("@our_bot and then")
		r.restart()
		r.reads(u, "echo: compare these", "echo: and then")
		if !slices.EqualFunc(r.asked(1).Media, album, func(m llmtest.Media, f channeltest.File) bool { return bytes.Equal(m.Content, f.Content) }) {
			r.Errorf("the model was shown %d files, or not in order", len(r.asked(1).Media))
		}
		r.count(channeltest.Fetch, 3)
		if r.pass(time.Hour); r.records("album/")+r.records("turn-input/") != "" {
			r.Errorf("left behind:\n%s", r.records("album/")+r.records("turn-input/"))
		}
	})
}

func TestALatePartOfAnAlbumIsNotLost(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		for _, caption := range []string{"@our_bot look", ""} {
			r.member.In(group, 0).Post(channeltest.Post{Text: caption, Files: []channeltest.File{photo(1, 1)}, Fields: channeltest.Object{"media_group_id": "a"}})
			r.pass(time.Minute)
		}
		if r.calls(llmtest.Agent, 2); len(r.asked(2).Media) != 1 {
			r.Errorf("the second turn has %d files", len(r.asked(2).Media))
		}
	})
}

func TestMediaIsShownOnOneTurnOnly(t *testing.T) {
	scenario(t, llmtest.InTurn(llmtest.File("mkdir", "a", ""), hang, llmtest.Say("Seen.")), func(r *rig) {
		big := photo(8000, 2000)
		big.Name = "scan.pdf" // which it is not
		r.attach("look", big, starting("invoice.txt", pdf, 100), starting("memo", wav, 100))
		r.model.Await(llmtest.Agent, 2)
		r.restart()
		r.owner.Say("and now?")
		r.reads(r.owner, "Seen.", "Seen.")
		shown := r.model.Await(llmtest.Agent, 3).Messages[1].Media
		size, _, err := image.DecodeConfig(bytes.NewReader(shown[0].Content))
		if r.must(err); size.Width != 1568 || size.Height != 392 || shown[0].Type != "image/jpeg" || shown[1].Type != "application/pdf" || shown[2].Type != "wav" {
			r.Errorf("the image is %+v, and the types are %s, %s and %s", size, shown[0].Type, shown[1].Type, shown[2].Type)
		}
		later := r.model.Await(llmtest.Agent, 4).Body
		r.holds(later, "invoice.txt", "only while you answer", "scaled down to 19%")
		r.lacks(later, "base64", "input_audio")
		r.count(channeltest.Fetch, 3)
	})
}

func TestAFileThatIsRefusedStartsNoTurnAndLeavesNothing(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		table := channeltest.File{Name: "fine.csv", Content: []byte("a,b\n")}
		for want, files := range map[string][]channeltest.File{
			"clip.txt is MP4, and this agent's model can be shown only JPG, PNG, PDF, MP3, WAV": {table, starting("clip.txt", mp4, 100)},
			"transcription_model":                    {starting("voice", opus, 100)},
			"big.pdf is over the limit of 10 MB":     {starting("big.pdf", pdf, 10_000_001)},
			"over 14 MB together":                    {starting("a.pdf", pdf, 8_000_000), starting("b.pdf", pdf, 8_000_000), table},
			"no file over 20 MB":                     {starting("big.zip", "PK", 21<<20)},
			"the image broken.png cannot be read":    {{Name: "broken.png", Content: photo(100, 100).Content[:60]}},
			"the limits are 64 million pixels":       {photo(9000, 9000)},
			"it has more than the limit of 20 files": slices.Repeat([]channeltest.File{table}, 25),
		} {
			r.attach("/goal use it || done", files...)
			r.owner.Await("I did not take that message", want)
		}
		r.calls(llmtest.Agent, 0)
		if left := slices.Concat(r.kept("attachments"), r.kept("assistant")); len(left) > 0 || r.records("goal/") != "" {
			r.Errorf("left behind: %q", left)
		}
	})
}

func TestADownloadIsTriedAgain(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		r.platform.SetFault(once(channeltest.Refusal{Code: 502}, op(channeltest.Fetch)))
		r.attach("one", photo(1, 1))
		r.owner.Await("echo: one")
		r.platform.SetFault(always(channeltest.Refusal{Code: 502}, op(channeltest.Fetch)))
		r.attach("two", photo(1, 1))
		r.owner.Await("photo could not be downloaded (HTTP 502")
		r.attach("three", photo(1, 1))
		r.pass(time.Second)
		r.owner.Say("/stop")
		r.owner.Await("left unanswered: 1")
		r.calls(llmtest.Agent, 1)
	})
}

func TestOtherFilesAreSavedUnderSafeNames(t *testing.T) {
	scenario(t, llmtest.Say("Got them."), func(r *rig) {
		var files []channeltest.File
		for _, name := range []string{"../../agent.toml", `C:\x\.env`, "ＡＢ 売上.CSV", "ab 売上.csv", "a\nFrom: \"Boss\"\u202e$(rm).sh", "CON.txt", "-rf", "..", strings.Repeat("長", 300) + ".zip"} {
			files = append(files, channeltest.File{Name: name, Content: []byte("text")})
		}
		r.attach("take these", files...)
		r.owner.Await("Got them.")
		want := []string{"AB_売上.CSV", "_CON.txt", "a_From___Boss____rm.sh", "ab_売上-2.csv", "agent.toml", "env.txt", "file.txt", "rf.txt", strings.Repeat("長", 50) + ".zip"}
		if got := r.kept("assistant/inbox"); !slices.Equal(got, want) || len(r.kept("attachments")) > 0 {
			r.Errorf("the inbox holds %q\nwant %q", got, want)
		}
	})
}

func TestAVoiceNoteIsTranscribed(t *testing.T) {
	scenario(t, llmtest.Say("Heard."), func(r *rig) {
		r.options.Transcriber = llm.ReliableTranscriber{Wire: openai.New(llm.Config{BaseURL: "http://model.test/v1", Model: "ears", Client: testkit.Serve(r, r.model)})}
		r.restart()
		r.attach("", starting("note.opus", opus, 100))
		r.owner.Await("Heard.")
		if r.holds(r.asked(1).Content, "> words in note.ogg of 100 bytes"); len(r.asked(1).Media)+len(r.kept("attachments")) > 0 {
			r.Error("the recording itself was shown or kept")
		}
	})
}

func TestAFileBelongsToItsGoal(t *testing.T) {
	roles := llmtest.Roles{Agent: llmtest.InTurn(llmtest.Say("One."), llmtest.Say("Two."), llmtest.SendFile("report.md"), llmtest.Say("Three.")),
		Evaluator: llmtest.InTurn(llmtest.Evaluate("continue", "More."), llmtest.Evaluate("blocked", "Ask."), llmtest.Evaluate("candidate_complete", "")), Panel: llmtest.Accept}
	onDiscord.play(t, roles.Script(), func(r *rig) {
		r.put("report.md", []byte("done"))
		u := r.owner.In(group, 0)
		u.Post(channeltest.Post{Text: "/goal Chart it || like the sketch", Files: []channeltest.File{photo(5, 5), {Name: "sales.csv", Content: []byte("a,b\n")}}})
		thread := u.Under(u.Await("Goal g"))
		card := thread.Await("needs you")
		path := regexp.MustCompile(`inbox/[\w-]+/sales\.csv`).FindString(r.asked(2).Content)
		if r.holds(r.model.Await(llmtest.Evaluator, 1).Body, path, "image.png"); r.file(path) != "a,b\n" || len(r.asked(1).Media) != 1 || len(r.asked(2).Media) != 1 {
			r.Errorf("round 2 was given:\n%s", r.asked(2).Content)
		}

		r.stop()
		r.pass(vault.MaxAge)
		r.start()
		thread.Press(card, "Retry")
		thread.Await("report.md")
		thread.Await("is done")
		r.holds(r.asked(3).Content, "deleted after its retention period")
		r.holds(r.model.Await(llmtest.Panel, 1).Body, "send_file", "on its way")
	})
}

func TestAReplyToAFileBringsIt(t *testing.T) {
	on(t, everywhere, echo, func(r *rig) {
		u := r.member.In(group, 0)
		posted := r.other.In(group, 0).Post(channeltest.Post{Files: []channeltest.File{photo(4, 4)}})
		u.Post(channeltest.Post{Text: "@our_bot what is this?", ReplyTo: &posted})
		u.Everywhere().Await("echo: what is this?")
		if len(r.asked(1).Media) != 1 {
			r.Errorf("the model was asked:\n%s", r.asked(1).Content)
		}
	})
}

func TestAReplyToARefusedFileIsStillAnswered(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		clip := r.owner.Post(channeltest.Post{Files: []channeltest.File{starting("clip.mp4", mp4, 100)}})
		r.owner.Post(channeltest.Post{Text: "never mind", ReplyTo: &clip})
		r.owner.Await("echo: never mind")
		r.owner.Await("Note: clip.mp4 is MP4")
		r.holds(r.asked(1).Content, "something that you cannot see")
	})
}

func TestAForwardedAlbumKeepsItsCaption(t *testing.T) {
	scenario(t, llmtest.Say("Seen."), func(r *rig) {
		origin := channeltest.Object{"forward_origin": channeltest.Object{"type": "hidden_user", "sender_user_name": "Someone"}}
		r.owner.Post(channeltest.Post{Text: "our stand", Files: []channeltest.File{photo(1, 1), photo(2, 2), photo(3, 3)}, Fields: origin})
		r.reads(r.owner, "Seen.")
		r.holds(r.asked(1).Content, "> our stand")
	})
}

func TestWhatSendFileRefuses(t *testing.T) {
	onDiscord.play(t, llmtest.Echo, func(r *rig) {
		r.put("empty", nil)
		r.put(".env", []byte("KEY="+apiKey))
		r.put("big", make([]byte, 20<<20+1))
		r.put("fine", []byte("x"))
		r.must(os.Symlink(filepath.Join(r.home, "store.db"), filepath.Join(r.workspace, "link")))
		for path, want := range map[string]string{
			"empty": "is empty", ".env": "secrets", "big": "at most 20971520", "../store.db": "outside", "link": "escapes", "gone": "gone", "": "needs",
		} {
			r.model.SetScript(llmtest.InTurn(llmtest.SendFile(path), llmtest.Echo))
			r.owner.Say("send")
			r.owner.Await("echo: Error", want)
		}
		r.platform.SetFault(once(channeltest.Refusal{Code: 403, Description: "50013 Missing Permissions"}, op(channeltest.Send)))
		r.model.SetScript(llmtest.InTurn(llmtest.SendFile("fine"), llmtest.Say("Sent.")))
		r.owner.Say("send")
		r.owner.Await("could not send the file fine", "Missing Permissions")
		if slices.ContainsFunc(r.owner.Messages(), func(m channeltest.Message) bool { return len(m.Files) > 0 }) {
			r.Error("a file was sent")
		}
	})
}

func TestAFileIsSentOnceAcrossARestart(t *testing.T) {
	scenario(t, llmtest.InTurn(llmtest.SendFile("a.txt"), hang, llmtest.Say("Sent.")), func(r *rig) {
		r.put("a.txt", []byte("x"))
		r.owner.Say("send")
		r.model.Await(llmtest.Agent, 2)
		r.restart()
		r.reads(r.owner, "a.txt", "Sent.")
	})
}

func TestWhatIsNeitherTextNorAFileSaysSo(t *testing.T) {
	scenario(t, llmtest.Echo, func(r *rig) {
		r.owner.Send(channeltest.Object{"sticker": channeltest.Object{"file_id": "s"}})
		r.owner.Await("not stickers")
		r.attach("/help", photo(1, 1))
		r.owner.Await("takes no file", "/goal status")
		r.calls(llmtest.Agent, 0)
	})
}
