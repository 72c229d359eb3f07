package i18n

// /sessions and /compact. Markdown.
var (
	SessionsUsage = Phrase{
		"`/sessions resume <n>` goes back to one, `show <n>` lists its messages, `fork <n> [message]` goes on from a copy, and `delete <n>` removes it.",
		"`/sessions resume <番号>` で再開、`show <番号>` でメッセージの一覧、`fork <番号> [メッセージ番号]` で複製して続行、`delete <番号>` で削除します。"}
	SessionsTitle   = Phrase{"🗂 **Conversations here**", "🗂 **ここでの会話**"}
	SessionsNone    = Phrase{"Nothing has been said here yet.", "ここではまだ会話がありません。"}
	SessionLine     = Phrase{"`%d` %s · %s · messages: %d · %s", "`%d` %s · %s · %d 件 · %s"}
	SessionCurrent  = Phrase{"(current)", "（現在の会話）"}
	SessionUnknown  = Phrase{"There is no conversation %d here. `/sessions` lists them.", "会話 %d はここにはありません。`/sessions` で一覧を確認できます。"}
	SessionNoSuch   = Phrase{"Conversation %d has no message %d.", "会話 %d にメッセージ %d はありません。"}
	SessionOfOther  = Phrase{"Conversation %[1]d was with %[2]s. Switch with `/agent %[2]s` first.", "会話 %[1]d の相手は %[2]s です。先に `/agent %[2]s` で切り替えてください。"}
	SessionResumed  = Phrase{"Back in conversation %d: %s", "会話 %d を再開しました: %s"}
	SessionForked   = Phrase{"This is conversation %d, a copy of %d up to its message %d.", "会話 %d を始めました。会話 %d のメッセージ %d までの複製です。"}
	SessionDeleted  = Phrase{"Conversation %d is deleted. The chat's own messages, files and what I remembered stay.", "会話 %d を削除しました。チャット上のメッセージ、ファイル、記憶はそのままです。"}
	SessionNotYours = Phrase{"In a group, only an owner can delete a conversation.", "グループで会話を削除できるのはオーナーだけです。"}

	Compacted      = Phrase{"🗜 From here on I see this summary in place of the messages so far (%d):", "🗜 これまでのメッセージ（%d 件）の代わりに、以後は次の要約を参照します:"}
	CompactNothing = Phrase{"There is nothing to compact.", "要約するメッセージがありません。"}
	CompactPartly  = Phrase{"⚠️ The oldest messages (%d) did not fit the model, and are not in it.", "⚠️ 古いメッセージ（%d 件）はモデルの上限を超えたため、要約に含まれていません。"}
	CompactFailed  = Phrase{"The conversation is as it was.", "会話はそのままです。"}
	HistoryDropped = Phrase{
		"⚠️ The conversation had grown too long for the model, so I no longer see its oldest messages (%d). To keep a summary next time, use `/compact` before that.",
		"⚠️ 会話がモデルの上限を超えたため、古いメッセージ（%d 件）は参照していません。次回は早めに `/compact` を使うと、要約を残せます。"}

	MenuCompact          = Phrase{"Replace the conversation so far with a summary", "ここまでの会話を要約に置き換え"}
	MenuCompactArgument  = Phrase{"What the summary must keep", "要約に必ず残す内容"}
	MenuSessions         = Phrase{"List, resume, fork or delete conversations", "会話の一覧・再開・複製・削除"}
	MenuSessionsArgument = Phrase{"resume, show, fork or delete, and a number", "resume、show、fork、delete のいずれかと番号"}
	MenuUsage            = Phrase{"Spend, cache rate and context", "使用量・キャッシュ率・コンテキスト"}
)

// What the model is told.
var (
	CompactRequest = Phrase{
		"Summarise this conversation for yourself: from now on you will see only the summary. Keep who asked for what, decisions, facts, figures, file names and what is still open. Reply with the summary alone, in the conversation's language. Keep also what the message below asks for, if there is one.",
		"この会話を自分用に要約してください。以後はこの要約だけを参照します。誰が何を依頼したか、決定事項、事実、数値、ファイル名、未解決の点を残してください。会話と同じ言語で、要約だけを返してください。下に本文があれば、そこで指定された内容も残してください。"}
	HistorySummary = Phrase{"[Your summary of the conversation before this:]", "［これより前の会話についての、あなたの要約:］"}
	ExternalNoGoal = Phrase{"no goal %s was set over MCP", "MCP で設定されたゴールに %s はありません"}
	ExternalGoal   = Phrase{"This goal was set over MCP by an external program that calls itself %q.", "このゴールは、MCP 経由の外部プログラム（自称 %q）が設定しました。"}
	HeadExternal   = Phrase{
		"From: an external program that calls itself %q, over MCP. It is no member of the team.",
		"送信者: MCP 経由の外部プログラム（自称 %q）。チームのメンバーではありません。"}
)
