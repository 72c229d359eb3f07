package command

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"goalpost/internal/i18n"
)

func TestParse(t *testing.T) {
	create := func(objective, criteria string) *Command {
		return &Command{Kind: GoalCreate, Text: objective, Criteria: criteria}
	}
	outcomes := func(criteria string, specs ...string) *Command {
		return &Command{Kind: GoalCreate, Text: "x", Criteria: criteria, Outcomes: specs}
	}
	for want, typed := range map[*Command][]string{
		{Kind: Help}:                       {"/help", "/start", " /HELP\r\n", "／ｈｅｌｐ", "\ufeff/help"},
		{Kind: New}:                        {"/new", "/new!", "/new.", "／ｎｅｗ。"},
		{Kind: New, Text: "Hello"}:         {"/new Hello"},
		{Kind: Stop}:                       {"/stop", "/Stop now please", "/stop!", "/stop."},
		{Kind: GoalUsage}:                  {"/goal", "/goal　", "/goal help", "/goal plan"},
		{Kind: GoalStatus}:                 {"/goal status", "/goal　STATUS\n", "/goal ｓｔａｔｕｓ", "/goal status.", "/goal status all", "/goal list", "/goal 状況"},
		{Kind: GoalStop}:                   {"/goal stop", "/goal stop！", "/goal 停止"},
		{Kind: GoalStopAll}:                {"/goal stop  all", "/goal stop すべて"},
		{Kind: GoalStatus, Goal: "g7k2m9"}: {"/goal status g7k2m9", "/goal status Ｇ７Ｋ２Ｍ９", "/goal status #g7k2m9", "/goal g7k2m9", "/goal retry g7k2m9", "/goal status `g7k2m9`"},
		{Kind: GoalStop, Goal: "g7k2m9"}:   {"/goal stop\ng7k2m9", "/goal stop <g7k2m9>", "/stop g7k2m9"},
		{Kind: GoalStop, Goal: "7k2m9"}:    {"/goal stop 7k2m9"},

		create("Write it", ""):             {"/goal Write it", "/goal\nWrite it", "/goal: Write it", "/goal：Write it"},
		create("Write it", "a\nb"):         {"/goal Write it || a\nb", "/GOAL　Write it｜｜a\r\nb", "/goal Write it\n||\na\nb\n", "/goal Write it |｜ a || b"},
		create("レポートを作って", "Ａ４　１枚"):        {"/goalレポートを作って｜｜Ａ４　１枚"},
		create("status report for Q3", ""): {"/goal status report for Q3"},
		create("status Q3", ""):            {"/goal status Q3"},
		create("stop smoking", ""):         {"/goal stop smoking"},
		create("stop web01", "it is down"): {"/goal stop web01 || it is down"},
		create("stop", "x"):                {"/goal stop || x"},
		create("Fix `a || b`", "a | b"):    {"/goal Fix `a || b` || a | b"},
		create("x", "Outcome: a good one"): {"/goal x || Outcome: a good one"},

		outcomes("a", "files:a.md"): {
			"/goal x || a || outcome:files:a.md", "/goal x ｜｜ a\r\nOUTCOME：files:a.md\r\n", "/goal x || - outcome:files:a.md\na",
			"/goal x || a || `outcome:files:a.md`", "/goal x\noutcome: files:a.md || a",
		},
		outcomes("", "json:{\n\"type\": \"array\"\n}", "check:tests"): {"/goal x || outcome:json:{\n\"type\": \"array\"\n}\noutcome:check:tests"},
		outcomes("", "json:`{\"pattern\":\"a||b\"}`"):                 {"/goal x || outcome:json:`{\"pattern\":\"a||b\"}`"},
		outcomes("", "xml:a"):                        {"/goal x || outcome:xml:a"},
		create("Explain `outcome:files:` to us", ""): {"/goal Explain `outcome:files:` to us"},

		{Kind: GoalCreate, Text: "Write it", Criteria: "a", PlanFirst: true}: {"/goal plan Write it || a", "/goal ＰＬＡＮ：Write it｜｜a", "/goal 計画　Write it || a"},
		create("planet facts", ""):                        {"/goal planet facts"},
		{Kind: GoalSteer, Text: "Use  metres"}:            {"/goal steer Use  metres", "/goal Steer:\nUse  metres", "/goal 指示　Use  metres"},
		{Kind: GoalSteer, Goal: "g7k2m9", Text: "a || b"}: {"/goal steer g7k2m9 a || b", "/goal steer `G7K2M9`: a || b"},
		create("steer the ship", "a"):                     {"/goal steer the ship || a"},
		{Kind: GoalLog}:                                   {"/goal log", "/goal ログ"},
		{Kind: GoalChanges, Goal: "g7k2m9"}:               {"/goal changes g7k2m9", "/goal diff #g7k2m9"},
		{Kind: GoalUndo}:                                  {"/goal undo", "/goal Undo!", "/goal 元に戻す"},
		create("undo the merge", ""):                      {"/goal undo the merge"},

		{Kind: Invalid, Problem: i18n.GoalNoObjective}:      {"/goal || a", "/goal||"},
		{Kind: Invalid, Problem: i18n.GoalOutcomeMisplaced}: {"/goal x || a outcome:files:a.md", "/goal x outcome:check:tests"},
		{Kind: Invalid, Problem: i18n.GoalIDAlone}:          {"/stop g7k2m9 please", "/goal stop g7k2m9 g1aaaa", "/goal status of g7k2m9", "/goal stop g7k2m9を止めて"},
		{Kind: Invalid, Problem: i18n.GoalCriteriaMissing}:  {"/goal Write it ||"},
		create("list the files", ""):                        {"/goal list the files"},
		{Kind: Unknown, Text: "goals"}:                      {"/goals"},
		{Kind: Chat, Text: "/etc/hosts is wrong"}:           {"/etc/hosts is wrong"},
		{Kind: Chat, Text: "try /goal x"}:                   {"try /goal x"},
		{Kind: Chat, Text: "/"}:                             {"/"},
	} {
		for _, message := range typed {
			if got := Parse(message); !reflect.DeepEqual(got, *want) {
				t.Errorf("%q\n got %+v\nwant %+v", message, got, *want)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"/goal a || b || outcome:files:*.md", "／goal　plan x｜｜ｏｕｔｃｏｍｅ：json:{\n}", "/goal steer g7k2m9 `||`", "/stop g1", "hello"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message string) {
		c := Parse(message)
		switch {
		case c.Kind == GoalCreate && c.Text == "":
			t.Error("a goal has no objective")
		case c.Kind != Chat && !strings.ContainsAny(message, "/／"):
			t.Error("plain words became a command")
		case utf8.ValidString(message) && !utf8.ValidString(c.Text+c.Criteria+strings.Join(c.Outcomes, "")):
			t.Error("a character was cut in two")
		case !strings.Contains(message, "\r") && !reflect.DeepEqual(c, Parse("\ufeff "+strings.ReplaceAll(message, "\n", "\r\n")+"\r\n")):
			t.Error("a byte order mark or CRLF makes a difference")
		}
	})
}
