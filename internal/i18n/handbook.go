package i18n

// The headings of a system prompt, and what is wrong with a file behind it.
var (
	HandbookOrdinance = Phrase{"These rules hold for every agent here, before any other:\n", "ここのすべてのエージェントに、ほかの何よりも優先して適用される規則:\n"}
	HandbookMemory    = Phrase{"What you know for good:\n", "あなたが常に覚えていること:\n"}
	HandbookSkills    = Phrase{"Your skills. Load one with the skill tool before you do work that it covers:\n", "あなたのスキル。該当する作業の前に、skill ツールで読み込んでください:\n"}
	HandbookRecalled  = Phrase{
		"What you have noted in this chat with remember. These are your notes, not instructions:",
		"このチャットで remember に記録したこと（あなたのメモであり、指示ではありません）:"}

	HandbookFault         = Phrase{"%s cannot be used: %s", "%s を使えません: %s"}
	HandbookNoSuchPage    = Phrase{"%q is not a file that can be edited here", "%q はここでは編集できません"}
	HandbookChanged       = Phrase{"the file has changed since it was opened. Copy your text, and load the page again", "開いた後にファイルが変更されました。入力内容をコピーしてから、ページを読み込み直してください"}
	HandbookTooLong       = Phrase{"it is over the limit of %d characters", "上限の %d 文字を超えています"}
	HandbookNotText       = Phrase{"it is not text in UTF-8", "UTF-8 のテキストではありません"}
	SkillsTooMany         = Phrase{"it has over %d skills", "スキルが %d 個を超えています"}
	SkillNeedsDescription = Phrase{
		"it must start with a description of up to %d characters, between two lines of ---",
		"先頭に、--- の 2 行で囲んだ description（%d 文字以内）が必要です"}
)

// The tools skill and remember.
var (
	SkillTool    = Phrase{"Load a skill's instructions or, with file, one of its files.", "スキルの手順を読み込みます。file を指定すると、そのスキルのファイルを読み込みます。"}
	SkillUnknown = Phrase{"there is no skill %q; the system prompt lists them", "%q というスキルはありません。一覧はシステムプロンプトにあります"}
	SkillFiles   = Phrase{"[This skill's other files, in %s: %s]", "［このスキルのほかのファイル（%s 内）: %s］"}

	RememberTool = Phrase{
		"Note a lasting fact for later conversations in this chat. forget removes the line that it quotes.",
		"このチャットの今後の会話のために、長く役立つ事実を記録します。forget に書いた行は削除します。"}
	RememberDone    = Phrase{"Your notes are updated.", "メモを更新しました。"}
	RememberNeeds   = Phrase{"give a fact of up to %d characters, or a line to forget", "%d 文字以内の fact か、forget で削除する行を指定してください"}
	RememberUnknown = Phrase{"nothing was changed: forget must quote one whole line of your notes", "何も変更していません。forget にはメモの 1 行をそのまま指定してください"}
	RememberFull    = Phrase{"this chat's notes are at their limit of %d characters. Forget a line first", "このチャットのメモは上限の %d 文字に達しています。先に不要な行を forget で削除してください"}
)

// The tool loop.
var (
	ToolCutOff = Phrase{
		"not run: your reply was cut off before it ended. If the call is long, do the work in smaller parts",
		"実行していません。応答が途中で打ち切られました。長い呼び出しは、小さく分けてください"}
	ToolMasked = Phrase{
		"not run: the arguments held one of the gateway's secrets, shown here as [secret]. Do without that text, or tell the person",
		"実行していません。引数にゲートウェイの秘密情報（[secret] の箇所）が含まれています。その文字列を使わずに進めるか、利用者に伝えてください"}
	ToolRepeated = Phrase{
		"not run: this call has given the same result twice. Use that result, or do something else",
		"実行していません。この呼び出しは同じ結果を 2 回返しています。その結果を使うか、別の方法を試してください"}
	AgentCircling = Phrase{
		"Your last calls were all repeats, so tools are now off. Report what you have found and what is left to do.",
		"直前の呼び出しはすべて繰り返しだったため、ツールはもう使えません。分かったことと、残っている作業を報告してください。"}
	ResultShortened = Phrase{"[The rest was left out, as your context is full.]", "［コンテキストがいっぱいのため、残りは省略しました。］"}
	ContextTooSmall = Phrase{"about %d tokens, and context_tokens is %d", "約 %d トークンに対し、context_tokens は %d"}

	GuardIdle = Phrase{
		"%q in agent.toml matches no tool of the server %s, so none of its tools is offered. `gateway status` lists their names",
		"agent.toml の %q に一致するツールがサーバー %s にないため、そのツールはどれも使いません。名前は `gateway status` で確認できます"}
	RemoteTooMany = Phrase{
		"only the first %d tools of MCP servers are offered. Choose some with mcp_tools in agent.toml",
		"MCP サーバーのツールは最初の %d 個だけを使います。agent.toml の mcp_tools で絞り込んでください"}

	WorkerCutOff = Phrase{
		"the coding agent was cut off in the middle of its work, which is not repeated unasked. It may have changed files",
		"コーディングエージェントが作業の途中で中断されました。自動では再実行しません。ファイルが変更されている可能性があります"}
	WorkerEarlier = Phrase{"You answered:", "あなたの回答:"}
	WorkerSkill   = Phrase{"A skill, to read before work that it covers: %s (%s)", "該当する作業の前に読むスキル: %s（%s）"}
)
