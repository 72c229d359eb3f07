package schedule

import (
	"cmp"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// fold changes no character into more or fewer, so a place in its result is one in s.
func fold(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return ' '
		}
		return unicode.ToLower(cmp.Or(width.LookupRune(r).Folded(), r))
	}, s)
}

const (
	period = `(?:morning|afternoon|evening|night)`
	// A bare number is a time only after "at": "daily 5 tips" has none.
	clock = `(?:(?P<part>午前|午後|朝|昼|深夜|夜|夕方)の? *)?(?P<hour>\d{1,2})(?:[:.](?P<minute>\d\d)|(?P<sharp> *o['’]?clock| *時(?: *(?P<minutes>\d{1,2}) *分| *半)?))?` +
		`(?: *(?P<half>[ap])\.?m\b\.?| +(?:in the|at) (?P<when>` + period + `)\b)?(?:ごろ|頃|になったら)?`
	unit    = `(?:s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?|秒|分|時間半?|日|週間)`
	amount  = `(\d{1,9}(?:\.\d{1,3})?) *(` + unit + `)`
	day     = `(?:(?:sun|mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|week)days?\b|(?:sun|mon|tues?|wed|thu(?:rs?)?|fri|sat)\b|weekends?\b|平日|週末|[日月火水木金土](?:曜日?)?)`
	through = `(?:-|–|~|〜|to|through|から)`
	days    = day + `(?: *(?:,|、|・|と|and|&|` + through + `)? *` + day + `)*(?:まで)?`
)

// The patterns are compiled when first needed, since most starts need none.
func pattern(p string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		compiled := regexp.MustCompile(p)
		compiled.Longest()
		return compiled
	})
}

var (
	interval = pattern(`^(?:every +((?:` + amount + `|` + amount + ` +(?:and +)?)?` + amount + `|half(?: an)? hour|second|minute|hour|week)(?:\b|$|[^[:ascii:]])|` +
		`((?:` + amount + ` *)+)(?:ごと|毎|おき|間隔で?|に1回)|(hourly|毎時間?|毎分))`)
	calendar = pattern(`^(?:(?P<daily>daily|everyday|(?:every|each) +(?:day|` + period + `)|毎日|毎朝|毎晩|毎夕)|` +
		`(?P<each>(?:weekly|every week|every|each|毎週|毎) *)?(?:on +)?(?P<days>` + days + `)(?: +(?P<of>` + period + `)s?| *毎(?P<each2>朝|晩))?)` +
		`[ ,、]*(?:(?P<at>at|の) *)?(?:(?:12 *)?(?P<word>noon|midnight|正午)|` + clock + `)`)
	// goesOn is more of a rule, which must not be taken for the start of the request.
	goesOn = pattern(`^(?:[:.]?\d|間|前|半|から|まで|の|(?:に|で)?[ ,、(]*(?:` +
		`(?:and|or|&|at|between|from|to|after|before|until|till|starting|と|、|,|-|\+|~|〜|の) *(?::?\d|noon|(?:a )?half|朝|昼|夜|夕|午[前後])|\d{1,2} *(?::\d\d|[ap]\.?m\b|時|分に)|` +
		`(?:(?:on|only on|until|till) +)?(?:` + strings.Replace(day, `(?:曜日?)?`, `曜`, 1) + `|土日|(?:week|month)\b)|` +
		`(?:except|excluding|but not|every other|only|unless|during|until|till|starting|(?:on|past) the hour|for (?:the next|\d))\b|営業|祝日|` +
		`(?:at|in the) ` + period + `s?\b|on the \d+(?:st|nd|rd|th)\b|(?:local|japan|tokyo|uk|london|berlin|paris|india|singapore|sydney|new york|chicago|los angeles) time\b|` +
		`(?:utc|gmt|[ecmp][sd]?t|[bijk]st|cest?|cet|ae[sd]t|eastern|central|mountain|pacific)\b|(?:africa|america|asia|australia|europe)/|\p{Han}+時間))`)
	// everyOther has "second" as an ordinal.
	everyOther = pattern(`^every +second +(?:minute|hour|day|` + period + `)\b`)
	parted     = pattern(`^(?: *[:：](?:\D|$)|[ \r]*\n)`)
	amounts    = pattern(amount)
	dayNames   = pattern(day)
	ranges     = pattern(through)
	quietHours = pattern(`^(\d{1,2}):(\d\d) *(?:-|–|—|~|〜|to) *(\d{1,2}):(\d\d)$`)
)

var units = map[rune]time.Duration{
	's': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour,
	'秒': time.Second, '分': time.Minute, '時': time.Hour, '日': 24 * time.Hour, '週': 7 * 24 * time.Hour,
}

// Cut reads the rule that a text starts with, in English or Japanese, and returns the rest as it is.
func Cut(written string) (r Rule, rest string, err error) {
	written = strings.TrimSpace(written)
	head, _ := text.Head(written, 200)
	folded := fold(head)
	var matched string
	if m := calendar().FindStringSubmatch(folded); m != nil {
		matched = m[0]
		r, err = readCalendar(func(name string) string { return m[calendar().SubexpIndex(name)] })
	} else if m := interval().FindStringSubmatch(folded); m != nil && !everyOther().MatchString(folded) {
		if matched = m[0]; m[1] != "" {
			matched = folded[:strings.Index(folded, m[1])+len(m[1])]
		}
		r, err = readInterval(matched)
	} else {
		return r, "", i18n.Error(i18n.RuleUnreadable)
	}
	read, _ := text.Head(written, utf8.RuneCountInString(matched))
	if rest = written[len(read):]; err == nil && !parted().MatchString(rest) && goesOn().MatchString(folded[len(matched):]) {
		err = i18n.Error(i18n.RuleGoesOn, text.Clip(text.OneLine(rest), 20))
	}
	if after, particle := strings.CutPrefix(strings.TrimSpace(rest), "に"); particle && (strings.HasPrefix(rest, "に") || !startsWithKana(after)) {
		rest = after
	}
	return r, strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(":：,、，", r) }), err
}

func startsWithKana(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return unicode.Is(unicode.Hiragana, first)
}

// Parse reads a text that is a rule and no more.
func Parse(written string) (Rule, error) {
	r, rest, err := Cut(written)
	if err == nil && rest != "" {
		err = i18n.Error(i18n.RuleUnreadable)
	}
	return r, err
}

func readInterval(matched string) (r Rule, _ error) {
	var seconds float64
	var last time.Duration
	for _, m := range amounts().FindAllStringSubmatch(matched, -1) {
		n, _ := strconv.ParseFloat(m[1], 64)
		first, _ := utf8.DecodeRuneInString(m[2])
		// 「1日おき」 is every other day to most people, and every day to some.
		if last != 0 && units[first] >= last || units[first] > time.Hour && strings.HasSuffix(matched, "おき") {
			return r, i18n.Error(i18n.RuleUnreadable)
		} else if strings.HasSuffix(m[2], "半") {
			n += 0.5
		}
		seconds, last = seconds+n*units[first].Seconds(), units[first]
	}
	if word := strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(matched, "every"), "毎")); strings.HasPrefix(word, "half") {
		seconds = 30 * 60
	} else if first, _ := utf8.DecodeRuneInString(word); last == 0 {
		seconds = units[first].Seconds()
	}
	if seconds < minEvery.Seconds() || seconds > maxEvery.Seconds() {
		return r, i18n.Error(i18n.RuleBounds)
	}
	return Rule{Every: time.Duration(seconds * float64(time.Second)).Round(time.Millisecond)}, nil
}

func readCalendar(got func(group string) string) (r Rule, _ error) {
	if r.Days = readDays(got("days")); got("daily") != "" {
		r.Days = EveryDay
	}
	h, _ := strconv.Atoi(got("hour"))
	n, _ := strconv.Atoi(got("minute") + got("minutes"))
	if strings.HasSuffix(got("sharp"), "半") {
		n = 30
	}
	part, half := got("daily")+got("of")+got("each2")+got("part")+got("when"), got("half")
	night := strings.Contains(part, "evening") || strings.Contains(part, "night") || strings.ContainsAny(part, "晩夕夜")
	// A night's hours before dawn are the small ones. From 5 on, the words must leave no doubt of it.
	dawn := 5
	if half == "a" || strings.Contains(part, "深夜") {
		dawn = 7
	} else if strings.Contains(part, "evening") || strings.Contains(part, "夕") {
		dawn = 4
	}
	switch word := got("word"); {
	// "Friday at 3pm" is one Friday, and 「毎月」 is every month.
	case bits.OnesCount8(uint8(r.Days)) == 1 && got("each") == "" && !strings.HasSuffix(got("days"), "days"),
		got("each") == "毎" && got("days") == "月",
		word+got("minute")+got("sharp")+half+got("when") == "" && got("at") != "at":
		return r, i18n.Error(i18n.RuleUnreadable)
	case half != "" && (h < 1 || h > 12), h > 24 || h == 24 && got("sharp") == "", n > 59:
		return r, i18n.Error(i18n.RuleNoSuchTime)
	case word != "":
		h = map[bool]int{false: 12, true: 24}[word == "midnight"]
	case night && half != "p" && (h == 12 || h < dawn): // Friday night at 1 is on Saturday
		h = h%12 + 24
	case half == "a" || strings.Contains(part, "午前"):
		h %= 12
	case h < 12 && (half == "p" || night || strings.Contains(part, "afternoon") || strings.Contains(part, "午後") || strings.Contains(part, "昼") && h < 6):
		h += 12
	}
	if r.At = Clock(h%24*60 + n); h >= 24 {
		r.Days = (r.Days<<1 | r.Days>>6) & EveryDay
	}
	return r, nil
}

func readDays(named string) (d Days) {
	named = strings.ReplaceAll(named, "曜日曜", "曜 日曜") // or 「土曜日」 would take Sunday's name for its own end
	var last, end int
	for _, at := range dayNames().FindAllStringIndex(named, -1) {
		switch name := named[at[0]:at[1]]; {
		case strings.HasPrefix(name, "weekday") || name == "平日":
			d |= weekdays
		case strings.HasPrefix(name, "weekend") || name == "週末":
			d |= weekends
		default: // three letters, or one kanji, are three bytes
			day := strings.Index("sunmontuewedthufrisat日月火水木金土", name[:3]) / 3 % 7
			for ; ranges().MatchString(named[end:at[0]]) && last != day; last = (last + 1) % 7 {
				d |= 1 << last
			}
			d, last = d|1<<day, day
		}
		end = at[1]
	}
	return d
}

// ParseHours reads such as "22:00-07:00".
func ParseHours(written string, in Zone) (Hours, error) {
	var ends []Clock
	if m := quietHours().FindStringSubmatch(strings.TrimSpace(fold(written))); m != nil {
		for _, end := range [][]string{m[1:3], m[3:5]} {
			h, _ := strconv.Atoi(end[0])
			if n, _ := strconv.Atoi(end[1]); n < 60 && h*60+n <= 24*60 {
				ends = append(ends, Clock(h%24*60+n))
			}
		}
	}
	if len(ends) != 2 || ends[0] == ends[1] {
		return Hours{}, i18n.Error(i18n.HoursUnreadable)
	}
	return Hours{ends[0], ends[1], in}, nil
}
