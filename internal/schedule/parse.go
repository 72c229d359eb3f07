package schedule

import (
	"cmp"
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
	// A bare number is a time only after "at": "daily 5 tips" has none.
	clock   = `(?:(午前|午後|朝|夜|夕方)の? *)?(\d{1,2})(?:[:.](\d\d)|( *時(?: *(\d{1,2}) *分| *半)?))?(?: *([ap])\.?m\b\.?)?`
	unit    = `(?:s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?|秒|分|時間|日|週間)`
	amount  = `(\d{1,9}(?:\.\d{1,3})?) *(` + unit + `)`
	day     = `(?:(?:sun|mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|week)days?\b|(?:sun|mon|tues?|wed|thu(?:rs?)?|fri|sat)\b|weekends?\b|平日|週末|[日月火水木金土](?:曜日?)?)`
	days    = day + `(?: *(?:,|、|・|と|and|&)? *` + day + `)*`
	between = `[ ,、]*(?:(at|の) *)?`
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
	interval = pattern(`^(?:every +((?:` + amount + ` *)*?` + amount + `|(?:second|minute|hour))(?:\b|$|[^[:ascii:]])|((?:` + amount + ` *)+)(?:ごと|毎|おき)|(hourly|毎時|毎分))`)
	calendar = pattern(`^(?:(daily|(?:every|each) +(?:day|morning|evening|night)|毎日|毎朝|毎晩|毎夕)|(?:(?:weekly|every|each|毎週) *)?(?:on +)?(` + days + `))` + between + `(?:(noon|midnight|正午)|` + clock + `)`)
	// goesOn is more of a rule, which must not be taken for the start of the request.
	goesOn     = pattern(`^(?:[:.]?\d| *(?:(?:and|&|at|between|from|until|と|、|,|-|~|〜|の) *(?:\d{1,2}(?:[:時]| *[ap]m\b)|noon)|(?:on|only on|except) +` + day + `|(?:utc|gmt|[ecmp][sd]t|jst|cest?|cet|bst)\b|日本時間))`)
	amounts    = pattern(amount)
	dayNames   = pattern(day)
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
		r, err = readCalendar(m)
	} else if m := interval().FindStringSubmatch(folded); m != nil {
		if matched = m[0]; m[1] != "" {
			matched = folded[:strings.Index(folded, m[1])+len(m[1])]
		}
		r, err = readInterval(matched)
	} else {
		return r, "", i18n.Error(i18n.RuleUnreadable)
	}
	read, _ := text.Head(written, utf8.RuneCountInString(matched))
	if goesOn().MatchString(folded[len(matched):]) {
		err = i18n.Error(i18n.RuleUnreadable)
	}
	rest = written[len(read):]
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
	for _, m := range amounts().FindAllStringSubmatch(matched, -1) {
		n, _ := strconv.ParseFloat(m[1], 64)
		first, _ := utf8.DecodeRuneInString(m[2])
		seconds += n * units[first].Seconds()
	}
	if !strings.ContainsAny(matched, "0123456789") {
		first, _ := utf8.DecodeRuneInString(strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(matched, "every"), "毎")))
		seconds = units[first].Seconds()
	}
	if seconds < minEvery.Seconds() || seconds > maxEvery.Seconds() {
		return r, i18n.Error(i18n.RuleBounds)
	}
	return Rule{Every: time.Duration(seconds * float64(time.Second)).Round(time.Millisecond)}, nil
}

func readCalendar(m []string) (r Rule, _ error) {
	daily, named, at, word, period, hour, minute, oClock, minutes, half := m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8], m[9], m[10]
	if r.Days = readDays(named); daily != "" {
		r.Days = EveryDay
	}
	if word != "" {
		r.At = map[bool]Clock{true: 12 * 60}[word != "midnight"]
		return r, nil
	}
	h, _ := strconv.Atoi(hour)
	n, _ := strconv.Atoi(cmp.Or(minute, minutes))
	if strings.HasSuffix(oClock, "半") {
		n = 30
	}
	late := strings.HasSuffix(daily, "evening") || strings.HasSuffix(daily, "night") || strings.ContainsAny(daily+period, "晩夕夜")
	switch {
	case minute+oClock+half == "" && at != "at", half != "" && (h < 1 || h > 12), h > 23, n > 59:
		return r, i18n.Error(i18n.RuleUnreadable)
	case half == "a" || period == "午前" || late && half == "" && h == 12:
		h %= 12
	case half == "p" || period == "午後" || late && h >= 4: // "every night at 2" is in the small hours
		h = h%12 + 12
	}
	r.At = Clock(h*60 + n)
	return r, nil
}

func readDays(named string) (d Days) {
	for _, name := range dayNames().FindAllString(named, -1) {
		switch {
		case strings.HasPrefix(name, "weekday") || name == "平日":
			d |= weekdays
		case strings.HasPrefix(name, "weekend") || name == "週末":
			d |= weekends
		default: // three letters, or one kanji, are three bytes
			d |= 1 << (strings.Index("sunmontuewedthufrisat日月火水木金土", name[:3]) / 3 % 7)
		}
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
