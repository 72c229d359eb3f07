package command

import (
	"fmt"
	"strings"
	"testing"

	"goalpost/internal/i18n"
)

func TestSchedulesAreReadAsPeopleTypeThem(t *testing.T) {
	for message, want := range map[string]string{
		"/schedule":     "list",
		"／Schedules　一覧": "list",
		"/schedule add Every 10 minutes: Check It": "add every 10 minutes|Check It",
		"/schedule daily 9am report || a\r\nb":     "add daily at 09:00|report|a\nb",
		"/schedule 追加　毎朝８時半にニュース":                  "add daily at 08:30|ニュース",
		"/schedule PAUSE `S1abc`":                  "pause s1abc",
		"/schedule 再開　ｍｏｒｎｉｎｇ":                     "resume morning",
		"/schedule remove s1abc":                   "delete s1abc",
		"/schedule lead/Morning":                   "show lead/morning",
		"/schedule 朝の報告":                           "show 朝の報告",
		"/schedule pause":                          "",
		"/schedule morningを再開して":                   "resume morning",
		"/schedule morning pause":                  "pause morning",
		"/schedule help":                           "",
		"/schedule tomorrow at nine":               "",
		"/schedule daily 09:00":                    "",
	} {
		var got string
		if c := Parse(message); c.Kind == Schedules && c.Schedule.Verb == Make {
			s := c.Schedule
			got = strings.TrimSuffix(fmt.Sprintf("add %s|%s|%s", s.Rule.Describe(i18n.English), s.Request, s.Criteria), "|")
		} else if c.Kind != SchedulesUsage {
			got = strings.TrimSpace(fmt.Sprint(c.Schedule.Verb, " ", c.Schedule.Name))
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}
