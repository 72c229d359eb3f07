package i18n

import "time"

// Weekday returns a day's short name.
func (l Language) Weekday(day time.Weekday) string {
	if l == Japanese {
		return string([]rune("日月火水木金土")[day])
	}
	return day.String()[:3]
}

// Moment says a time as its own zone has it.
func (l Language) Moment(at time.Time) string {
	clock := "15:04"
	if at.Second() != 0 {
		clock += ":05"
	}
	return at.Format(time.DateOnly) + " (" + l.Weekday(at.Weekday()) + ") " + at.Format(clock+" MST")
}

// Rules. Plain text.
var (
	RuleEvery      = Phrase{"every %s", "%sごと"}
	RuleDaily      = Phrase{"daily at %s", "毎日 %s"}
	RuleWeekly     = Phrase{"every %s at %s", "毎週 %s曜 %s"}
	RuleBounds     = Phrase{"an interval is from 1 second to 366 days", "間隔は 1 秒から 366 日までです"}
	RuleUnreadable = Phrase{
		"start with one interval or one time of day, such as “every 10m”, “daily 09:00” or “weekly thu 17:00”. There are no single or monthly times",
		"最初に「10分ごと」「毎日 9:00」「毎週木曜 17:00」のように、間隔か時刻を 1 つ書いてください（1 回だけの予定と毎月の予定は登録できません）"}
	RuleGoesOn = Phrase{
		"“%s” looks like more of the time, which takes no second time, condition or zone. If it starts the request, put a colon before it",
		"「%s」が時刻の続きに見えます。2 つ目の時刻、条件、タイムゾーンは指定できません。依頼の一部なら、前に「：」を入れてください"}
	RuleNoSuchTime  = Phrase{"there is no such time of day", "そのような時刻はありません"}
	RuleWeekdays    = Phrase{"weekdays at %s", "平日 %s"}
	ZoneUnknown     = Phrase{"%q is no time zone, such as \"Asia/Tokyo\" or \"UTC\"", "%q はタイムゾーン名ではありません（例: \"Asia/Tokyo\"、\"UTC\"）"}
	HoursUnreadable = Phrase{"must be two different times of day, such as \"22:00-07:00\"", "\"22:00-07:00\" のように異なる 2 つの時刻を指定してください"}
)

// The proactive channel. Markdown, but for the menu.
var (
	MenuProactive         = Phrase{"Show or set where the agent speaks first", "エージェントから話しかける場所の表示と設定"}
	MenuProactiveArgument = Phrase{"here, off or reset", "here、off、reset のいずれか"}
	ProactiveHere         = Phrase{"🔔 **%s** posts its reports and notices here.", "🔔 **%s** の報告と通知はここに届きます。"}
	ProactiveElsewhere    = Phrase{"🔔 **%s** posts its reports and notices in %s.", "🔔 **%s** の報告と通知は %s に届きます。"}
	ProactiveNowhere      = Phrase{"🔔 **%s** has no proactive channel. Its reports go to `gateway audit`.", "🔔 **%s** には通知先がありません。報告は `gateway audit` に記録されます。"}
	ProactiveOverrides    = Phrase{"That is in place of %s, which its agent.toml names.", "agent.toml の %s より、この設定が優先されています。"}
	ProactiveLost         = Phrase{"⚠️ **%s** cannot post in its proactive channel (%s). Its reports go to `gateway audit` until that is mended, or `/proactive here` chooses another.", "⚠️ **%s** が通知先に投稿できません（%s）。復旧するか `/proactive here` で変更するまで、報告は `gateway audit` に記録されます。"}
	ProactiveClock        = Phrase{"Its clock says %s.", "エージェントの時計は %s です。"}
	ProactiveQuiet        = Phrase{"In its quiet hours, %s, what is not urgent waits.", "静かな時間帯（%s）の間、急ぎでない投稿は終わるまで待ちます。"}
	ProactiveUsage        = Phrase{"`/proactive here` chooses this chat, `off` none, and `reset` the one in agent.toml.", "`/proactive here` でこのチャットに、`off` でなしに、`reset` で agent.toml の設定に戻します。"}
	ProactiveNotYours     = Phrase{"Only an owner can see or set the proactive channel.", "通知先の確認と設定ができるのはオーナーだけです。"}
	NoticeTitle           = Phrase{"🔔 **%s**, working for %s (%s):", "🔔 **%s** より（依頼元: %s、%s）:"}
	GoalMoved             = Phrase{"its chat cannot be reached (%s), so it goes on here", "元のチャットに送信できないため（%s）、ここで続けます"}
)

// What models are told of it, and of schedules.
var (
	NotifyTool = Phrase{
		"Post a message in your team's own channel, which is another place than this conversation. Use it sparingly. Only an urgent one is posted in quiet hours.",
		"チームの通知チャンネル（この会話とは別の場所）に投稿します。必要なときだけ使ってください。静かな時間帯に投稿されるのは urgent のものだけです。"}
	Notified       = Phrase{"Posted.", "投稿しました。"}
	NotifiedLater  = Phrase{"It will be posted when quiet hours end, at %s.", "静かな時間帯が終わる %s に投稿されます。"}
	NotifyTooOften = Phrase{"not posted: you may post %d notices in %s", "投稿していません。通知は %d 件まで（%sあたり）です"}

	ProposeTool = Phrase{
		`Propose a schedule (when: "every 10m", "daily 09:00" or "weekly thu 17:00"), or with no when a judged goal. criteria make each run a goal. A person confirms by button.`,
		`定期実行（when: "every 10m"、"daily 09:00"、"weekly thu 17:00"）を、when がなければ検収付きのゴールを提案します。criteria があると毎回ゴールとして実行します。人がボタンで確定します。`}
	Proposed = Phrase{"The card is posted. Nothing is set until a person confirms it.", "カードを投稿しました。人が確定するまでは何も設定されません。"}

	HeadScheduled   = Phrase{"[Scheduled: %s] It is %s.", "［定期実行: %s］現在は %s です。"}
	HeadUnattended  = Phrase{"Nobody is waiting for you. Your reply is posted in the chat. If there is nothing worth telling, reply with %s alone.", "返答を待っている人はいません。返答はチャットに投稿されます。知らせることがなければ %s とだけ返答してください。"}
	HeadPrecheck    = Phrase{"The pre-check printed:", "事前チェックの出力:"}
	HeadNotAccepted = Phrase{"Your last try was not accepted, so neither it nor any file was posted. Have each file that is needed sent again. The check printed:", "前回の結果は検収を通らなかったため、ファイルも含めて何も投稿されていません。必要なファイルは改めて送ってください。チェックの出力:"}
)

// /schedule. Markdown, but for the menu and the label.
var (
	MenuSchedule         = Phrase{"Add, list, pause, run or delete schedules", "定期実行の追加・一覧・一時停止・実行・削除"}
	MenuScheduleArgument = Phrase{"daily 09:00 and a request, or pause, resume, run, delete and an id", "毎日 9:00 と依頼、または pause、resume、run、delete と ID"}
	ScheduleUsage        = Phrase{
		"- `/schedule daily 09:00 <request>`, `every 10m …` or `weekly thu 17:00 …` adds one. With `|| <criteria>`, each run is a goal\n" +
			"- `/schedule` lists them, and `/schedule <id>` shows one with its last runs\n" +
			"- `/schedule pause`, `resume`, `run` or `delete`, and an id",
		"- `/schedule 毎日9時に <依頼>`、`10分ごとに …`、`毎週木曜17時に …` で追加します。`|| <検収基準>` を付けると毎回ゴールとして実行します\n" +
			"- `/schedule` で一覧、`/schedule <ID>` で詳細と実行履歴を表示します\n" +
			"- `/schedule 一時停止`、`再開`、`実行`、`削除` の後に ID を指定します"}
	ScheduleUsageHint     = Phrase{"`/schedule help` explains the rest.", "使い方は `/schedule ヘルプ` で確認できます。"}
	SchedulesNone         = Phrase{"There are no schedules here.", "ここには定期実行がありません。"}
	SchedulesMore         = Phrase{"These are the first %d. `/schedule <name>` shows any other.", "最初の %d 件です。ほかは `/schedule <名前>` で表示できます。"}
	ScheduleAdded         = Phrase{"Scheduled. It posts here.", "登録しました。結果はここに届きます。"}
	ScheduleRefused       = Phrase{"⚠️ Nothing is scheduled: %s.", "⚠️ 登録していません: %s。"}
	ScheduleUnknown       = Phrase{"There is no schedule %s here. `/schedule` lists them.", "ここに定期実行 %s はありません。`/schedule` で一覧を確認できます。"}
	ScheduleNotYours      = Phrase{"Only whoever set %s, or an owner, can change or run it.", "%s を変更・実行できるのは、登録した本人かオーナーだけです。"}
	ScheduleIsConfigured  = Phrase{"%s is in an agent.toml. Take it out there, or pause it.", "%s は agent.toml に書かれています。ファイルから削除するか、一時停止してください。"}
	ScheduleDeleted       = Phrase{"%s is deleted.", "%s を削除しました。"}
	ScheduleRunning       = Phrase{"%s is running now.", "%s を今すぐ実行します。"}
	ScheduleLine          = Phrase{"⏰ **%s** · %s · %s", "⏰ **%s**（%s）の依頼: %s"}
	ScheduleHeading       = Phrase{"⏰ **%s** · %s", "⏰ **%s**（定期実行: %s）"}
	ScheduleNotice        = Phrase{"⏰ **%s**: %s", "⏰ 定期実行 **%s**: %s"}
	ScheduleNext          = Phrase{"Next: %s", "次回: %s"}
	ScheduleLast          = Phrase{"Last: %s", "前回: %s"}
	ScheduleIsPaused      = Phrase{"⏸ Paused: %s.", "⏸ 一時停止中: %s。"}
	ScheduleIsRunning     = Phrase{"Running since %s", "%s から実行中"}
	ScheduleWho           = Phrase{"Agent: %s. Set by: %s. Posts in: %s.", "担当: %s、登録: %s、投稿先: %s"}
	SchedulePostsIn       = Phrase{"It posts in %s.", "結果は %s に届きます。"}
	ScheduleHasNoChat     = Phrase{"It has no chat to post in: `/proactive here` gives it one.", "投稿先がありません。`/proactive here` で設定できます。"}
	SchedulePausedByOwner = Phrase{"An owner has paused %s, so only an owner can start it again.", "%s はオーナーが一時停止したため、再開できるのはオーナーだけです。"}

	ProposesSchedule = Phrase{"⏰ **%s proposes to do this %s:**", "⏰ **%s が定期実行（%s）を提案しています**:"}
	ProposesGoal     = Phrase{"🎯 **%s proposes this goal:**", "🎯 **%s が次のゴールを提案しています**:"}
	ProposedCriteria = Phrase{"A judge checks it against:", "検収基準:"}
	CommandsTitle    = Phrase{"🔐 **The schedule %s asks to run this:**", "🔐 **定期実行 %s が次のコマンドの承認を求めています**:"}
	CommandsHint     = Phrase{
		"It runs without a sandbox, in the agent's folder. The agent can rewrite whatever is under workspace/. The schedule does nothing until an owner approves.",
		"コマンドはサンドボックスなしで、エージェントのフォルダで実行されます。workspace/ 以下はエージェントが書き換えられます。オーナーが承認するまで、この定期実行は動きません。"}
)

// What came of firings, and why. Plain text.
var (
	FiringPosted     = Phrase{"done", "完了"}
	FiringSilent     = Phrase{"nothing to report", "報告なし"}
	FiringUnchanged  = Phrase{"no signal from the pre-check", "事前チェックの合図なし"}
	FiringFailed     = Phrase{"failed", "失敗"}
	FiringMissed     = Phrase{"missed", "実行できず"}
	FiringOverlapped = Phrase{"skipped, as the last was still running", "前回が実行中のため見送り"}
	FiringAbsent     = Phrase{"skipped, as its agent was stopped", "エージェントが停止中のため見送り"}
	FiringUnapproved = Phrase{"skipped, as its command is not approved", "コマンドが未承認のため見送り"}

	ScheduleMissed        = Phrase{"runs missed while the gateway was not running: %d, from %s.", "ゲートウェイの停止中に %d 回実行できませんでした（%s 以降）。"}
	ScheduleSkipped       = Phrase{"not run: %s.", "実行を見送りました: %s。"}
	ScheduleFailed        = Phrase{"this run failed: %s.", "今回の実行は失敗しました: %s。"}
	SchedulePausedItself  = Phrase{"it is paused, since %s. The last time: %s. /schedule resume %s starts it again.", "%sため一時停止しました。直近の原因: %s。/schedule resume %s で再開できます。"}
	ScheduleKeepsFailing  = Phrase{"it failed %d times in a row", "%d 回続けて失敗した"}
	SchedulePausedBy      = Phrase{"%s paused it", "%s さんの操作"}
	ScheduleOrphaned      = Phrase{"%s, who set it, may no longer use its agent here", "登録した %s さんは、ここでこのエージェントを使えなくなりました"}
	ScheduleChatGone      = Phrase{"its chat cannot be reached (%s)", "チャットに送信できません（%s）"}
	ScheduleOverlaps      = Phrase{"the last run has not ended", "前回の実行が終わっていません"}
	ScheduleUnapproved    = Phrase{"no owner has approved its command; /schedule run %s asks again", "コマンドがオーナーに承認されていません（/schedule run %s で再度依頼できます）"}
	ProbeUnapproved       = Phrase{"its approval was taken back", "承認が取り消されました"}
	ScheduleGoalCancelled = Phrase{"its goal %s was cancelled", "ゴール %s が中止されました"}
	ScheduleTooOften      = Phrase{"only an owner can set an interval under %s", "%s未満の間隔を設定できるのはオーナーだけです"}
	ScheduleNoRequest     = Phrase{"say what to do, after the time", "時刻の後に依頼を書いてください"}
	SchedulesTooMany      = Phrase{"a chat has at most %d schedules", "1 つのチャットの定期実行は %d 件までです"}

	PrecheckBroken   = Phrase{"the pre-check gave no answer: %s", "事前チェックを実行できませんでした: %s"}
	AcceptanceBroken = Phrase{"this is not verified, since the acceptance check gave no answer: %s", "検収コマンドを実行できなかったため、未検収です: %s"}
	NotAccepted      = Phrase{"the acceptance check has not passed this (tries: %d). It printed: %s", "%d 回試しましたが、検収コマンドを通りませんでした。出力: %s"}
	ProbeTimedOut    = Phrase{"it did not end within %s", "%s以内に終わりませんでした"}
	ProbeCrashed     = Phrase{"it broke off with code %d. Its error: %s", "終了コード %d で異常終了しました。エラー: %s"}
)
