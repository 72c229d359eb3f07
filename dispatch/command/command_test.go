package command

import (
	"testing"

	"goalpost/internal/i18n"
)

func TestParse(t *testing.T) {
	create := func(objective, criteria string) Command {
		return Command{Kind: GoalCreate, Text: objective, Criteria: criteria}
	}
	for want, typed := range map[Command][]string{
		{Kind: Help}:                       {"/help", "/start", " /HELP\r\n", "／ｈｅｌｐ", "\ufeff/help"},
		{Kind: New}:                        {"/new"},
		{Kind: New, Text: "Hello"}:         {"/new Hello"},
		{Kind: Stop}:                       {"/stop", "/Stop now please", "/stop!", "/stop."},
		{Kind: GoalUsage}:                  {"/goal", "/goal　", "/goal help"},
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

		{Kind: Invalid, Problem: i18n.GoalNoObjective}:        {"/goal || a", "/goal||"},
		{Kind: Invalid, Problem: i18n.GoalOutcomeUnsupported}: {"/goal x || a || outcome:files:a.md", "/goal x ｜｜ outcome：json:{}"},
		{Kind: Invalid, Problem: i18n.GoalIDAlone}:            {"/stop g7k2m9 please", "/goal stop g7k2m9 g1aaaa", "/goal status of g7k2m9", "/goal stop g7k2m9を止めて"},
		{Kind: Invalid, Problem: i18n.GoalCriteriaMissing}:    {"/goal Write it ||"},
		create("list the files", ""):                          {"/goal list the files"},
		{Kind: Unknown, Text: "goals"}:                        {"/goals"},
		{Kind: Chat, Text: "/etc/hosts is wrong"}:             {"/etc/hosts is wrong"},
		{Kind: Chat, Text: "try /goal x"}:                     {"try /goal x"},
		{Kind: Chat, Text: "/"}:                               {"/"},
	} {
		for _, message := range typed {
			if got := Parse(message); got != want {
				t.Errorf("%q\n got %+v\nwant %+v", message, got, want)
			}
		}
	}
}
