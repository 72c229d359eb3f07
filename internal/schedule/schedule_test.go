package schedule

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"goalpost/internal/i18n"
)

func TestRulesAreReadAsPeopleWriteThem(t *testing.T) {
	for written, want := range map[string]string{
		"every 10m Check IT":                    "every 10 minutes|Check IT",
		"Every  1h30m: check":                   "every 90 minutes|check",
		"every 2 hours 3 tips":                  "every 2 hours|3 tips",
		"every 1.5 days, mow":                   "every 36 hours|mow",
		"every minute ping":                     "every 1 minute|ping",
		"every 5mサーバーを確認":                       "every 5 minutes|サーバーを確認",
		"hourly\r\nping":                        "every 1 hour|ping",
		"１０分ごとに ＡＢＣを確認":                         "every 10 minutes|ＡＢＣを確認",
		"1時間30分おきに、確認":                          "every 90 minutes|確認",
		"daily 09:00 report":                    "daily at 09:00|report",
		"every day at 9 report":                 "daily at 09:00|report",
		"each morning at 7.30am, amend":         "daily at 07:30|amend",
		"every day at 9 amend it":               "daily at 09:00|amend it",
		"every evening at 6 x":                  "daily at 18:00|x",
		"daily 12am x":                          "daily at 00:00|x",
		"daily at noon x":                       "daily at 12:00|x",
		"毎朝９時に売上を報告":                            "daily at 09:00|売上を報告",
		"毎日 午後3時半 に報告":                          "daily at 15:30|報告",
		"毎日９：０５　にんじんの在庫":                        "daily at 09:05|にんじんの在庫",
		"毎晩10時15分に確認":                           "daily at 22:15|確認",
		"weekly thu 17:00":                      "every Thu at 17:00|",
		"every Thursday at 5 PM x":              "every Thu at 17:00|x",
		"every Mon, Wed and Fridays 9:00 x":     "every Mon, Wed, Fri at 09:00|x",
		"weekdays at 8:30 x":                    "weekdays at 08:30|x",
		"毎週木曜日の17時に週報":                          "every Thu at 17:00|週報",
		"毎週 日曜・土曜 8:00 x":                       "every Sat, Sun at 08:00|x",
		"毎週土曜日曜9時に x":                           "every Sat, Sun at 09:00|x",
		"毎週土曜日日曜日9時に x":                         "every Sat, Sun at 09:00|x",
		"平日 9時 x":                               "weekdays at 09:00|x",
		"every Mon-Fri at 9am x":                "weekdays at 09:00|x",
		"Monday to Friday at 9am x":             "weekdays at 09:00|x",
		"月〜金 9時に x":                             "weekdays at 09:00|x",
		"毎週月曜から金曜の9時に x":                        "weekdays at 09:00|x",
		"平日毎朝9時に x":                             "weekdays at 09:00|x",
		"毎平日9時に x":                              "weekdays at 09:00|x",
		"毎週末10時に x":                             "every Sat, Sun at 10:00|x",
		"every week on Monday at 10am x":        "every Mon at 10:00|x",
		"every Friday evening at 6 x":           "every Fri at 18:00|x",
		"Fridays at 3pm x":                      "every Fri at 15:00|x",
		"every afternoon at 3 x":                "daily at 15:00|x",
		"everyday at 9 o'clock x":               "daily at 09:00|x",
		"every day at 5 o'clock pm x":           "daily at 17:00|x",
		"every day at 5 in the afternoon x":     "daily at 17:00|x",
		"daily at 10 at night x":                "daily at 22:00|x",
		"daily at 12 noon x":                    "daily at 12:00|x",
		"daily at 12pm x":                       "daily at 12:00|x",
		"every half hour x":                     "every 30 minutes|x",
		"every 1 hour and 30 minutes x":         "every 90 minutes|x",
		"every week x":                          "every 168 hours|x",
		"毎週金曜夜12時に集計":                           "every Sat at 00:00|集計",
		"毎週土曜の夜1時に集計":                           "every Sun at 01:00|集計",
		"毎日昼12時に x":                             "daily at 12:00|x",
		"毎日深夜2時に x":                             "daily at 02:00|x",
		"毎日深夜4時に x":                             "daily at 04:00|x",
		"every night at 4:30 x":                 "daily at 04:30|x",
		"every Friday night at 5am x":           "every Sat at 05:00|x",
		"毎日夕方4時に x":                             "daily at 16:00|x",
		"every evening at 4 x":                  "daily at 16:00|x",
		"毎月曜9時に x":                              "every Mon at 09:00|x",
		"毎月 9時に x":                              "",
		"毎日24時に x":                              "daily at 00:00|x",
		"毎日9時ごろに集計":                             "daily at 09:00|集計",
		"毎時間チェック":                               "every 1 hour|チェック",
		"10分間隔でチェック":                            "every 10 minutes|チェック",
		"10分に1回チェック":                            "every 10 minutes|チェック",
		"1時間半ごとに x":                             "every 90 minutes|x",
		"毎日9時に日報を書いて":                           "daily at 09:00|日報を書いて",
		"毎日9時に金額を確認":                            "daily at 09:00|金額を確認",
		"daily 9:00: weekdays only shops":       "daily at 09:00|weekdays only shops",
		"every 1h: 7 day average":               "every 1 hour|7 day average",
		"every second Tuesday at 9:00 x":        "",
		"every second day x":                    "",
		"every second hour x":                   "",
		"every second morning at 9 x":           "",
		"every second ping it":                  "every 1 second|ping it",
		"every 5m day trading news":             "every 5 minutes|day trading news",
		"every second week x":                   "",
		"毎日1時間ごとに確認":                            "",
		"毎日朝9時と夜9時に x":                          "",
		"毎日9時から18時まで x":                         "",
		"毎日9時10分前に x":                           "",
		"毎日9時(平日のみ) x":                          "",
		"毎日9時に（土日を除く）集計":                        "",
		"daily 9:00 weekdays only x":            "",
		"daily at 9am, except weekends, x":      "",
		"daily at 9 and 5 x":                    "",
		"every 30m 9am-5pm x":                   "",
		"daily 9am 5pm x":                       "",
		"daily 9am or 5pm x":                    "",
		"daily 9:00 to 17:00 x":                 "",
		"every hour after 9am x":                "",
		"every hour before 17:00 x":             "",
		"every hour and a half x":               "",
		"daily 9:00 every other week x":         "",
		"daily 9am but not on Sundays x":        "",
		"daily 9:00 +09:00 x":                   "",
		"every 10m at night x":                  "",
		"every hour in the morning x":           "",
		"daily 9:00 New York time x":            "",
		"every week on the 1st x":               "",
		"every 10 minutes past the hour x":      "",
		"daily 9:00 log my time":                "daily at 09:00|log my time",
		"daily 9:00 Report the time":            "daily at 09:00|Report the time",
		"daily 9am to summarise mail":           "daily at 09:00|to summarise mail",
		"daily 9am 5 amazing facts":             "daily at 09:00|5 amazing facts",
		"every 30m from 9 to 5 x":               "",
		"every 2 days at 9 x":                   "",
		"every hour at :30 x":                   "",
		"hourly at half past x":                 "",
		"daily 9am PT x":                        "",
		"daily at 9am (UTC) x":                  "",
		"daily 09:00 Asia/Tokyo x":              "",
		"every 1h 7 day moving average":         "",
		"1日おきに x":                               "",
		"3日ごとの朝9時に x":                           "",
		"30分ごとに9時から18時まで x":                     "",
		"1時間ごと（9時〜18時）に x":                      "",
		"30分ごとに平日だけ x":                          "",
		"毎時半に x":                                "",
		"毎時、30分に x":                             "",
		"every 2 hours during business hours x": "",
		"every 10m until Friday x":              "",
		"every 10 minutes for the next hour x":  "",
		"Friday at 3pm x":                       "",
		"月曜9時に x":                               "",
		"daily 5 tips":                          "",
		"daily 24:00 x":                         "",
		"daily 9:60 x":                          "",
		"daily 9:300 x":                         "",
		"daily 9:5 x":                           "",
		"daily at 13pm x":                       "",
		"every 2 months x":                      "",
		"every 500ms x":                         "",
		"every 0s x":                            "",
		"every 999999999 weeks x":               "",
		"every 2 days at 9:00 x":                "",
		"every day at 9:00 and 17:00 report":    "",
		"every 10m between 9:00 and 17:00 x":    "",
		"毎時30分に確認":                              "",
		"毎日9時と17時に報告":                           "",
		"daily 9:00 UTC report":                 "",
		"every hour on weekdays check things":   "",
	} {
		r, rest, err := Cut(written)
		if got := r.Describe(i18n.English) + "|" + rest; err == nil && got != want || err != nil && want != "" {
			t.Errorf("%q: got %q, %v; want %q", written, got, err, want)
		}
	}
}

func times(r Rule, from string, zone Zone, n int) (all string) {
	at, _ := time.ParseInLocation(time.DateTime, from, zone.Location())
	for range n {
		at = r.Next(at, at, zone.Location())
		all += at.Format("02 15:04 MST,")
	}
	return all
}

func TestATimeOfDayIsDueOnceOnTheDayThatTheClocksChange(t *testing.T) {
	for _, c := range []struct {
		at         Clock
		from, want string
	}{
		{90, "2026-10-31 00:00:00", "31 01:30 EDT,01 01:30 EDT,02 01:30 EST,"},
		{150, "2027-03-13 00:00:00", "13 02:30 EST,14 03:00 EDT,15 02:30 EDT,"},
		{540, "2026-10-31 00:00:00", "31 09:00 EDT,01 09:00 EST,02 09:00 EST,"},
	} {
		if got := times(Rule{Days: EveryDay, At: c.at}, c.from, "America/New_York", 3); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

// Among these are changes at midnight, of half an hour and of two, and a day that was left out.
var zones = []Zone{
	"America/New_York", "Europe/London", "Europe/Dublin", "Asia/Tokyo", "Australia/Lord_Howe", "America/Santiago", "America/Havana", "Asia/Kathmandu",
	"Africa/Casablanca", "Africa/Cairo", "Antarctica/Troll", "Pacific/Chatham", "Pacific/Kiritimati", "Pacific/Apia", "America/Nuuk", "Asia/Beirut",
}

// TestEachDayHasItsOneMomentInEveryZone checks Next against a clock that is watched minute by minute.
func TestEachDayHasItsOneMomentInEveryZone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 600 {
		zone := zones[random.IntN(len(zones))]
		in := zone.Location()
		start := time.Date(2011+random.IntN(40), time.Month(1+random.IntN(12)), 1, 0, 0, 0, 0, in)
		if _, change := start.ZoneBounds(); !change.IsZero() {
			start = change.Add(-time.Duration(random.IntN(72*60)) * time.Minute).Truncate(time.Minute)
		}
		r := Rule{Days: Days(1 + random.IntN(int(EveryDay))), At: Clock(random.IntN(8*60)+22*60) % (24 * 60)}
		wall := func(at time.Time) time.Time {
			_, offset := at.In(in).Zone()
			return at.UTC().Add(time.Duration(offset) * time.Second)
		}
		var want, got []int64
		highest, end := wall(start.Add(-4*time.Hour)), start.Add(8*24*time.Hour)
		for at := start.Add(-4 * time.Hour); at.Before(end); at = at.Add(time.Minute) {
			due := false
			for ; highest.Before(wall(at)); highest = highest.Add(time.Minute) {
				next := highest.Add(time.Minute)
				due = due || r.Days.has(next.Weekday()) && Clock(next.Hour()*60+next.Minute()) == r.At
			}
			if due && at.After(start) {
				want = append(want, at.Unix())
			}
		}
		for at := r.Next(start, start, in); at.Before(end); at = r.Next(at, at.Add(time.Duration(random.IntN(7200)-3600)*time.Second), in) {
			got = append(got, at.Unix())
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("%s in %s from %s: got %v, want %v", r.Describe(i18n.English), zone, start, got, want)
		}
		if len(got) > 0 {
			if last, earlier := r.Latest(time.Unix(got[0], 0), end.Add(-time.Second), in); last.Unix() != got[len(got)-1] || earlier != len(got)-1 {
				t.Fatalf("the latest of %v is %d, after %d", got, last.Unix(), earlier)
			}
		}
	}
}

func TestQuietHoursEndByTheZonesClock(t *testing.T) {
	zone, _ := ParseZone(" america/new york")
	hours, err := ParseHours("２２：００〜7:00", zone)
	for now, want := range map[string]string{
		"2026-10-31 21:59:59": "31 21:59 EDT", "2026-10-31 22:00:00": "01 07:00 EST", "2026-11-01 06:59:00": "01 07:00 EST", "2026-11-01 07:00:01": "01 07:00 EST",
	} {
		at, _ := time.ParseInLocation(time.DateTime, now, zone.Location())
		if got := hours.End(at).Format("02 15:04 MST"); got != want || err != nil {
			t.Errorf("at %s: got %s, %v", now, got, err)
		}
	}
	for _, bad := range []string{"22-7", "9:00-9:00", "25:00-1:00", "night"} {
		if _, err := ParseHours(bad, zone); err == nil {
			t.Errorf("%q was taken", bad)
		}
	}
}
