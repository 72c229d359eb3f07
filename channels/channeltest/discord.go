package channeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"goalpost/channels"
)

// The fake bot's token, and the server that all groups are channels of.
const (
	DiscordToken = "fake.discord-token.for-tests"
	DiscordGuild = "777"
)

// Discord is a fake API and gateway.
type Discord struct {
	*Platform
	discordGateway
	// threads holds who opened each thread, by its root: 0 for the bot.
	threads      map[int]int
	commands     []discordCommand
	interactions map[string]time.Time
	buckets      map[string]bucket
}

// NewDiscord returns a server. Time must be past 2015, when Discord's ids begin.
func NewDiscord(tb testing.TB) *Discord {
	d := &Discord{threads: map[int]int{}, interactions: map[string]time.Time{}, buckets: map[string]bucket{}}
	d.Platform = newPlatform(tb, d)
	return d
}

// Channels are numbered from here, private ones up and groups down.
const discordChannels = 5_000_000

// UserID implements [Dialect].
func (*Discord) UserID(user int) string { return strconv.Itoa(user) }

// ChatID implements [Dialect].
func (*Discord) ChatID(chat int) string { return strconv.Itoa(discordChannels + chat) }

func (*Discord) confirmed() bool { return true }

func (d *Discord) snowflake() string {
	return strconv.FormatInt((time.Now().UnixMilli()-1420070400000)<<22+int64(d.next()), 10)
}

// DeleteThread deletes a message's thread.
func (d *Discord) DeleteThread(root Message) { d.state.Do(func() { delete(d.threads, root.ID) }) }

// locate returns the chat and thread that a channel id stands for.
func (d *Discord) locate(channel string) (chat, thread int) {
	if n := number(channel); n > 0 && n < 2*discordChannels {
		return n - discordChannels, 0
	}
	for root := range d.threads {
		if m := d.messages[root-1]; m.wireID == channel {
			return m.Chat, root
		}
	}
	return 0, 0
}

var discordRoute = regexp.MustCompile(`/(?:\d+|token-\d+)`)

var discordOps = map[string]Op{"POST /channels/*/messages": Send, "PATCH /channels/*/messages/*": Edit, "GET /gateway/bot": Connect}

// discordCall is a request to the REST API.
type discordCall struct {
	Call
	ids    []string
	thread int
	upload File
	host   string
}

func (d *Discord) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path, isAPI := strings.CutPrefix(r.URL.Path, "/api/v10")
	if ref, isFile := strings.CutPrefix(path, "/attachments/"); isFile {
		d.download(w, number(ref))
		return
	} else if !isAPI {
		d.serveGateway(w, r)
		return
	}
	c := discordCall{Method: r.Method + " " + discordRoute.ReplaceAllString(path, "/*"), host: r.Host}
	for _, id := range discordRoute.FindAllString(path, -1) {
		c.ids = append(c.ids, id[1:])
	}
	if c.upload = formFile(r, "files[0]"); c.upload.Name != "" {
		c.Body = []byte(r.Form.Get("payload_json"))
	} else {
		c.Body, _ = io.ReadAll(r.Body)
	}
	var chat int
	if strings.HasPrefix(path, "/channels/") {
		d.state.Do(func() { chat, c.thread = d.locate(c.ids[0]) })
	}
	if c.Op, c.Params = discordOps[c.Method], r.URL.Query(); r.Method != http.MethodGet {
		c.Chat = chat
	}
	var result any
	refusal := &Refusal{Code: http.StatusUnauthorized, Description: "0 Unauthorized"}
	if r.Header.Get("Authorization") == "Bot "+DiscordToken {
		result, refusal = d.serve(c.Call, func() (any, *Refusal) {
			c.Chat = chat
			d.spend(c, w.Header())
			return d.do(c)
		})
	}
	if refusal == nil {
		reply(w, http.StatusOK, result)
		return
	}
	// A description starts with Discord's own code.
	code, message, _ := strings.Cut(refusal.Description, " ")
	reply(w, refusal.Code, Object{"code": number(code), "message": message, "retry_after": refusal.RetryAfter, "global": message == "global"})
}

type bucket struct {
	left  int
	reset time.Time
}

// spend announces a route's limit, and fails the test if the bot goes over it.
func (d *Discord) spend(c discordCall, header http.Header) {
	if !d.settings.Buckets || c.Op != Send && c.Op != Edit {
		return
	}
	b := d.buckets[c.Method+c.ids[0]]
	if !time.Now().Before(b.reset) {
		b = bucket{5, time.Now().Add(5 * time.Second)}
	}
	if b.left--; b.left < 0 {
		d.tb.Errorf("%s ignores X-RateLimit-Remaining", c.Method)
	}
	d.buckets[c.Method+c.ids[0]] = b
	header.Set("X-RateLimit-Remaining", strconv.Itoa(b.left))
	header.Set("X-RateLimit-Reset-After", fmt.Sprintf("%.3f", time.Until(b.reset).Seconds()+0.0005))
}

func invalidForm(err error) *Refusal {
	return &Refusal{Code: http.StatusBadRequest, Description: "50035 Invalid Form Body: " + err.Error()}
}

func (d *Discord) do(c discordCall) (any, *Refusal) {
	if strings.Contains(c.Method, " /channels/") && c.Chat == 0 {
		return nil, &Refusal{Code: http.StatusNotFound, Description: "10003 Unknown Channel"}
	}
	switch c.Method {
	case "GET /gateway/bot":
		d.host = c.host
		return Object{"url": "ws://" + c.host + "/gateway", "shards": 1, "session_start_limit": Object{"total": 1000, "remaining": 1000 - len(d.identifies)}}, nil
	case "GET /applications/@me":
		app := Object{"id": "4243", "name": BotName, "flags": 1 << 19, "interactions_endpoint_url": d.settings.InteractionsURL}
		if d.settings.NoContent {
			app["flags"] = 0
		}
		return app, nil
	case "GET /users/@me/guilds":
		return []Object{{"id": DiscordGuild, "name": "Our server", "permissions": d.permissions()}}, nil
	case "PUT /applications/*/commands":
		return d.register(c)
	case "POST /users/@me/channels":
		var body map[string]string
		_ = json.Unmarshal(c.Body, &body)
		return d.channel(number(body["recipient_id"]), 0), nil
	case "GET /channels/*":
		return d.channel(c.Chat, c.thread), nil
	case "GET /channels/*/messages/*":
		if m := d.byWireID(c.ids[1]); m != nil && m.Thread == c.thread {
			return d.wire(m), nil
		}
	case "GET /guilds/*/roles":
		return []Object{{"id": "1"}, {"id": "4244", "tags": Object{"bot_id": d.UserID(BotID)}}}, nil
	case "GET /guilds/*/channels":
		return d.listChannels(false), nil
	case "GET /guilds/*/threads/active":
		return Object{"threads": d.listChannels(true)}, nil
	case "GET /channels/*/messages":
		return d.history(c), nil
	case "POST /channels/*/messages", "PATCH /channels/*/messages/*":
		return d.message(c)
	case "POST /channels/*/messages/*/threads":
		return d.openThread(c)
	case "POST /interactions/*/*/callback", "PATCH /webhooks/*/*/messages/@original":
		return d.answer(c)
	case "POST /channels/*/typing":
		return nil, nil
	}
	return nil, &Refusal{Code: http.StatusNotFound, Description: "0 Not Found"}
}

func (d *Discord) channel(chat, thread int) Object {
	channel := Object{"id": d.ChatID(chat), "type": 1}
	if chat < 0 {
		channel["type"], channel["guild_id"] = 0, DiscordGuild
	}
	if thread != 0 {
		channel["id"], channel["parent_id"], channel["type"] = d.messages[thread-1].wireID, d.ChatID(chat), 11
		channel["owner_id"] = d.UserID(cmp.Or(d.threads[thread], BotID))
	}
	if last := d.find(func(m *Message) bool { return m.Chat == chat && m.Thread == thread }); last != nil {
		channel["last_message_id"] = last.wireID
	}
	return channel
}

func (d *Discord) listChannels(threads bool) []Object {
	list, listed := []Object{}, map[[2]int]bool{}
	for _, m := range d.messages {
		if at := [2]int{m.Chat, m.Thread}; m.Chat < 0 && (m.Thread != 0) == threads && !listed[at] {
			list, listed[at] = append(list, d.channel(m.Chat, m.Thread)), true
		}
	}
	return list
}

// history returns the oldest messages after an id, newest first, and without their guild.
func (d *Discord) history(c discordCall) []Object {
	page := []Object{}
	for _, m := range d.messages {
		if m.Chat == c.Chat && m.Thread == c.thread && number(m.wireID) > number(c.Params.Get("after")) && len(page) < min(100, number(c.Params.Get("limit"))) {
			page = append(page, d.wire(m))
			delete(page[len(page)-1], "guild_id")
		}
	}
	slices.Reverse(page)
	return page
}

type discordBody struct {
	Content    string
	Flags      int
	Nonce      string
	Enforce    bool `json:"enforce_nonce"`
	Components []struct {
		Components []struct {
			Label string
			ID    string `json:"custom_id"`
		}
	}
	Mentions *struct{ Parse, Users []string } `json:"allowed_mentions"`
}

var discordPing = regexp.MustCompile(`@(everyone|here)|<@&?(\d+)>`)

func (b discordBody) parse() (m Message, err error) {
	m = Message{Raw: b.Content, Quiet: b.Flags&(1<<12) != 0, key: b.Nonce}
	if m.Text, err = parseDiscord(strings.TrimSpace(b.Content)); err != nil {
		return m, err
	}
	if channels.Length(b.Content) > 2000 || len(b.Nonce) > 25 || len(b.Components) > 5 {
		return m, errors.New("the content, the nonce or the components are too long")
	}
	for _, ping := range discordPing.FindAllStringSubmatch(b.Content, -1) {
		if b.Mentions == nil || len(b.Mentions.Parse) > 0 || slices.Contains(b.Mentions.Users, ping[2]) {
			m.Pings = append(m.Pings, ping[1]+ping[2])
		}
	}
	for i, row := range b.Components {
		for j, button := range row.Components {
			if j >= 5 || len(button.ID) > 100 || button.ID == "" || channels.Length(button.Label) > 80 {
				return m, errors.New("a button is over a limit")
			}
			m.addButton(i, button.Label, button.ID)
		}
	}
	return m, nil
}

func (d *Discord) message(c discordCall) (any, *Refusal) {
	var body discordBody
	err := json.Unmarshal(c.Body, &body)
	next, invalid := body.parse()
	switch {
	case err != nil || invalid != nil:
		d.tb.Errorf("Discord would refuse or misread %q: %v", c.Body, cmp.Or(err, invalid))
		return nil, invalidForm(cmp.Or(err, invalid))
	case len(c.upload.Content) > 20<<20:
		return nil, &Refusal{Code: http.StatusRequestEntityTooLarge, Description: "40005 Request entity too large"}
	case c.upload.Name != "":
		next.Text, next.Files = c.upload.Name, []File{c.upload}
	case strings.TrimSpace(body.Content) == "":
		return nil, &Refusal{Code: http.StatusBadRequest, Description: "50006 Cannot send an empty message"}
	}
	if c.Op == Edit {
		old := d.byWireID(c.ids[1])
		if old == nil || old.Chat != c.Chat || old.Thread != c.thread {
			return nil, &Refusal{Code: http.StatusNotFound, Description: "10008 Unknown Message"}
		}
		old.edit(next)
		return d.wire(old), nil
	}
	if first := d.find(func(m *Message) bool { return m.key == body.Nonce && time.Since(m.at) < 2*time.Minute }); first != nil && body.Enforce {
		return d.wire(first), nil
	}
	next.Chat, next.Thread = c.Chat, c.thread
	sent := d.add(next)
	d.announce(sent) // a bot hears its own messages
	return d.wire(sent), nil
}

func (d *Discord) openThread(c discordCall) (any, *Refusal) {
	var body struct{ Name string }
	root := d.byWireID(c.ids[1])
	if _ = json.Unmarshal(c.Body, &body); root == nil || c.Chat > 0 || c.thread != 0 || body.Name == "" || channels.Length(body.Name) > 100 {
		return nil, invalidForm(errors.New("no thread can be opened here, or by that name"))
	}
	if _, open := d.threads[root.ID]; open {
		return nil, &Refusal{Code: http.StatusBadRequest, Description: "160004 A thread has already been created for this message"}
	}
	d.threads[root.ID] = 0
	return d.channel(c.Chat, root.ID), nil
}

func (d *Discord) wire(m *Message) Object {
	message := Object{"id": m.wireID, "channel_id": d.ChatID(m.Chat), "type": 0, "author": discordUser(m.from, m.post.ByBot), "content": m.Raw}
	if m.from != 0 {
		message["content"] = strings.ReplaceAll(m.Text, "@"+BotName, fmt.Sprintf("<@%d>", BotID))
	}
	if m.Thread != 0 {
		message["channel_id"] = d.messages[m.Thread-1].wireID
	}
	if m.Chat < 0 {
		message["guild_id"] = DiscordGuild
	}
	if m.post.ReplyTo != nil {
		message["type"], message["referenced_message"] = 19, d.wire(m.post.ReplyTo)
	}
	var attachments []Object
	for _, file := range m.Files {
		attachments = append(attachments, d.attachment(file))
	}
	message["attachments"] = attachments
	maps.Copy(message, m.post.Fields)
	return message
}

func (d *Discord) attachment(file File) Object {
	return Object{"filename": cmp.Or(file.Name, "image.png"), "size": len(file.Content), "url": fmt.Sprint("http://", d.host, "/attachments/", file.ref)}
}

func discordUser(id int, bot bool) Object {
	if id == 0 {
		return Object{"id": strconv.Itoa(BotID), "username": BotName, "bot": true}
	}
	return Object{"id": strconv.Itoa(id), "username": fmt.Sprint("user", id), "global_name": name(id), "bot": bot}
}
