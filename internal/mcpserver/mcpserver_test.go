package mcpserver

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	sdk "github.com/mark3labs/mcp-go/mcp"

	"goalpost/internal/child"
	"goalpost/internal/i18n"
	"goalpost/internal/secret"
	"goalpost/internal/testkit"
	"goalpost/internal/tools/mcp"
	"goalpost/internal/tools/mcp/mcpfile"
)

const token = "token-0123456789"

var options = Options{Token: token, Secrets: secret.NewSet(token)}

// backend repeats what it is given, unless a message tells it otherwise.
type backend struct {
	ended chan struct{}
	again func(context.Context) (string, error)
}

func (b *backend) Ask(ctx context.Context, caller Caller, q Question) (string, error) {
	switch q.Message {
	case "fail":
		return "", i18n.Error(i18n.MCPToolFailed, token)
	case "slow":
		time.Sleep(3*progressEvery + time.Second)
	case "wait":
		<-ctx.Done()
		b.ended <- struct{}{}
	case "join":
		<-b.ended
		return "the wait has ended", nil
	case "again":
		return b.again(ctx)
	}
	return fmt.Sprint(caller, q), nil
}

func (*backend) CreateGoal(_ context.Context, _ Caller, g Goal) (string, error) {
	return fmt.Sprint(g.Goal, g.Criteria), nil
}

func (*backend) GoalStatus(_ context.Context, _ Caller, id string) (GoalStatus, error) {
	return GoalStatus{ID: id, State: "done", Round: 2, RoundCap: 5, Result: token, Files: []string{"a.md", token + ".md"}}, nil
}

func TestTheTypeScriptClient(t *testing.T) {
	peers := testkit.Peers(t)
	server := httptest.NewServer(New(&backend{ended: make(chan struct{}, 2)}, options))
	defer server.Close()
	result, err := child.Command{
		Args: []string{"node", "mcp-client.mjs", server.URL + Path}, Dir: peers, Env: []string{"TOKEN=" + token}, Timeout: testkit.Patience,
	}.Run(t.Context(), nil)
	const want = `refused: 401
ask_agent(message) create_goal(goal,criteria) goal_status(id)
ok: {TypeScript クライアント} {hello ann c}
error: the tool failed: [secret]
ok: {"id":"a report[short true]","state":"done","round":2,"round_cap":5,"result":"[secret]","files":["a.md","[secret].md"]}
ok: the wait has ended
ok: the wait has ended
`
	if err != nil || result.Code != 0 || result.Stdout != want {
		t.Errorf("%v, exit code %d:\n%s%s", err, result.Code, result.Stdout, result.Stderr)
	}
}

func request(body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:8486"+Path, strings.NewReader(body))
	r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
	return r
}

func respond(handler http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w
}

func call(handler http.Handler, tool, arguments string) string {
	return respond(handler, request(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments))).Body.String()
}

func TestWhoIsLetIn(t *testing.T) {
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	for i, c := range []struct {
		change func(*http.Request)
		want   int
	}{
		{header("Authorization", "bearer "+token), 200},
		{header("Origin", "http://localhost:6274"), 200},
		{func(r *http.Request) { r.Host = "[::1]:8486" }, 200},
		{header("Authorization", ""), 401},
		{header("Authorization", "Basic "+token), 401},
		{header("Authorization", "Bearer "+token+"0"), 401},
		{header("Origin", "https://page.test"), 403},
		{header("Origin", "null"), 403},
		{func(r *http.Request) { r.Host = "localhost.page.test:8486" }, 403},
		{func(r *http.Request) { r.URL.Path = "/" }, 404},
		{func(r *http.Request) { r.Method = http.MethodGet }, 405},
		{func(r *http.Request) { r.Body = io.NopCloser(strings.NewReader(strings.Repeat(" ", maxBody) + ping)) }, 413},
	} {
		r := request(ping)
		c.change(r)
		if got := respond(New(nil, options), r); got.Code != c.want {
			t.Errorf("case %d: got %d %s, want %d", i, got.Code, got.Body, c.want)
		}
	}
	r := request(ping)
	r.Header.Set("Authorization", "Bearer ")
	if got := respond(New(nil, Options{}), r).Code; got != http.StatusUnauthorized {
		t.Errorf("with no token set: got %d", got)
	}
}

func TestBadArgumentsReachNoBackend(t *testing.T) {
	long := strings.Repeat("語", maxText)
	for _, c := range [][3]string{
		{"ask_agent", `null`, "message is missing"},
		{"ask_agent", `{"message":" "}`, "message is missing"},
		{"ask_agent", `{"message":7}`, "do not fit"},
		{"ask_agent", `{"message":"a","agnet":"b"}`, "agnet"},
		{"ask_agent", `{"message":"x` + long + `"}`, "longer than 32000"},
		{"ask_agent", `{"message":"a","conversation":"b\nc"}`, "conversation must be one line"},
		{"create_goal", `{"goal":"a"}`, "1 to 20 items"},
		{"create_goal", `{"goal":"a","criteria":["b",""]}`, "1 to 20 items"},
		{"create_goal", `{"goal":"a","criteria":[` + strings.Repeat(`"b",`, maxCriteria) + `"c"]}`, "1 to 20 items"},
		{"create_goal", `{"goal":"a","criteria":["` + long + `"]}`, "longer than 32000"},
		{"goal_status", `{}`, "id is missing"},
	} {
		if got := call(New(nil, options), c[0], c[1]); !strings.Contains(got, c[2]) || !strings.Contains(got, `"isError":true`) {
			t.Errorf("%.60s: got %.200s", c[1], got)
		}
	}
	if got := call(New(&backend{}, Options{Token: token, Language: i18n.Japanese}), "ask_agent", `{"message":"fail"}`); !strings.Contains(got, "失敗") {
		t.Error(got)
	}
}

func TestGoalsAreCreatedAtALimitedRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := New(&backend{}, options)
		for range 2 {
			for i := range goalsPerMinute + 1 {
				if got := call(handler, "create_goal", `{"goal":"a","criteria":["b"]}`); strings.Contains(got, "try again later") != (i == goalsPerMinute) {
					t.Errorf("goal %d: %s", i, got)
				}
			}
			time.Sleep(time.Minute)
		}
	})
}

func TestAClientWithNoHandshakeIsNamedAndSeesProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := client.NewStreamableHttpClient("http://localhost"+Path,
			transport.WithHTTPBasicClient(testkit.Serve(t, New(&backend{}, options))), transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + token}))
		defer c.Close()
		var progress []any
		c.OnNotification(func(n sdk.JSONRPCNotification) { progress = append(progress, n.Params.AdditionalFields["progress"]) })
		_ = c.Start(t.Context())
		if _, err := c.Initialize(t.Context(), sdk.InitializeRequest{Params: sdk.InitializeParams{ClientInfo: sdk.Implementation{Name: strings.Repeat("n", 999)}}}); err != nil {
			t.Fatal(err)
		}
		result, err := c.CallTool(t.Context(), sdk.CallToolRequest{Params: sdk.CallToolParams{
			Name: "ask_agent", Arguments: Question{Message: "slow"}, Meta: &sdk.Meta{ProgressToken: "p"},
		}})
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprintln(c.ProtocolVersion(), progress, sdk.GetTextFromContent(result.Content[0]))
		if want := "2026-07-28 [0 1 2 3] {" + strings.Repeat("n", maxLabel) + "} {slow  }\n"; got != want {
			t.Error(got)
		}
	})
}

func TestAGatewayThatListsItselfComesToAnEnd(t *testing.T) {
	var hub mcp.Hub
	use := func(ctx context.Context, tool int, arguments string) (string, error) {
		all, lacking := hub.For("").Tools(ctx)
		if lacking != nil {
			return "", lacking[0]
		}
		action, _ := all[tool].Prepare(arguments)
		output, err := action.Run(ctx)
		return output.Text, err
	}
	askAgain := func(ctx context.Context) (string, error) { return use(ctx, 0, `{"message":"again"}`) }
	server := httptest.NewServer(New(&backend{again: askAgain}, options))
	defer server.Close()
	hub.Configure(mcp.Config{Shared: []mcpfile.Server{{
		Name: "self", URL: server.URL + Path, Headers: map[string]string{"Authorization": "Bearer " + token}, Timeout: testkit.Patience,
	}}})
	var serving sync.WaitGroup
	serving.Go(func() { hub.Serve(t.Context()) })
	t.Cleanup(serving.Wait)

	for range 2 { // the places are given back
		if _, err := askAgain(t.Context()); strings.Count(fmt.Sprint(err), "the tool failed") != maxAsks+1 || !strings.Contains(err.Error(), "4 requests") {
			t.Error(err)
		}
	}
	if _, err := use(t.Context(), 1, `{"goal":"a","criteria":["b"]}`); !strings.Contains(fmt.Sprint(err), "without end") {
		t.Error(err)
	}
}
