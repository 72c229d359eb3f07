package i18n

// Asking an owner. Markdown, but for the labels and the log.
var (
	PermitTitle      = Phrase{"🔐 **%s asks to do this:**", "🔐 **%s が次の操作の許可を求めています**:"}
	PermitGrantTitle = Phrase{
		"🔐 **%s asks for this tool,** for up to %s, until its goal ends or pauses:",
		"🔐 **%s が次のツールの権限を求めています**（最長 %s、ゴールの終了か一時停止まで）:"}
	PermitFor         = Phrase{"For %s (%s).", "依頼者: %s（%s）"}
	PermitForGoal     = Phrase{"For %s (%s), in goal `%s`.", "依頼者: %s（%s）、ゴール `%s`"}
	PermitReason      = Phrase{"Its reason, in its own words: %s", "理由（エージェントの申告）: %s"}
	PermitHint        = Phrase{"Only an owner can answer. No answer within %s is a no.", "回答できるのはオーナーだけです。%s以内に回答がなければ却下として扱います。"}
	PermitAskedOwners = Phrase{"🔐 I have asked an owner whether I may do this, and wait for the answer: %s", "🔐 次の操作についてオーナーに確認し、回答を待っています: %s"}
	PermitWithdrawn   = Phrase{"⏹ The agent no longer waits for this.", "⏹ エージェントはもう回答を待っていません。"}
	PermitParked      = Phrase{"⏸ Waiting for an owner.", "⏸ オーナーの回答を待っています。"}
	PermitHoldsBack   = Phrase{
		"⏸ I will answer that once an owner has decided about my last request. `/stop` drops both.",
		"⏸ 先ほどの操作についてオーナーの回答が出てからお答えします。`/stop` でどちらも取り消せます。"}
	GrantsTooMany = Phrase{"a goal takes at most %d grant: lines", "grant: は 1 つのゴールに %d 個までです"}
	GrantsAsked   = Phrase{
		"Approving also grants it %s, for up to %s. Only an owner can.",
		"承認すると %s の権限も付与します（最長 %s）。承認できるのはオーナーだけです。"}
	GrantsFor     = Phrase{"🔐 **Goal** `%s` **asks for tools. It is told this:**", "🔐 **ゴール** `%s` **がツールの権限を求めています。指示は次のとおりです**:"}
	GrantsNote    = Phrase{"%s has added a note to goal `%s`, so a new card follows.", "%s さんがゴール `%s` に指示を追加したため、新しいカードを送ります。"}
	GrantsRevoked = Phrase{
		"The goal's grants have ended, since an owner gave them for other instructions. It can ask again.",
		"指示が変わったため、このゴールに付与された権限を取り消しました。必要ならエージェントが改めて申請します。"}

	ButtonAllowOnce   = Phrase{"Allow once", "今回だけ許可"}
	ButtonAlwaysAllow = Phrase{"Always allow", "常に許可"}
	ButtonGrant       = Phrase{"Grant", "権限を付与"}
	LogPermit         = Phrase{"%s (%s) chose %s for %s: %s", "%s さん（%s）の判断は「%s」。対象は %s: %s"}
	LogGranted        = Phrase{"Granted at its start: %s.", "開始時に権限を付与: %s。"}
)

// What the model is told of it.
var (
	PermitDenied      = Phrase{"an owner denied this. Do not try it another way: go on without it, or say what you need", "オーナーが却下しました。別の方法で同じことをせず、これなしで進めるか、何が必要かを伝えてください"}
	PermitUnanswered  = Phrase{"no owner answered in time, so this was not done. Say what you need", "オーナーから期限内に回答がなかったため、実行していません。何が必要かを伝えてください"}
	PermitNoOwner     = Phrase{"this needs an owner's permission, and the gateway has no owner to ask", "オーナーの許可が必要ですが、確認できるオーナーがいません"}
	PermitTooWide     = Phrase{"an owner must see this call, and it has too many arguments to show. Give fewer", "オーナーの確認が必要ですが、引数が多すぎて表示できません。引数を減らしてください"}
	PermitGoalsOnly   = Phrase{"%s can be used only in a goal, with a grant. People start one with /goal", "%s は、権限を付与されたゴールの中でだけ使えます。ゴールは /goal で開始します"}
	PermitNeedsGrant  = Phrase{"%s needs a grant, and this goal has none now. Ask with capability_request", "%s には権限が必要ですが、このゴールには現在ありません。capability_request で申請してください"}
	PermitNotScoped   = Phrase{"%q is not one of the agent's scoped tools (%s)", "%q は、このエージェントの権限付与の対象ツールではありません（対象: %s）"}
	PermitGranted     = Phrase{"You may use %s now.", "%s を使えるようになりました。"}
	PermitRequestTool = Phrase{"Ask an owner to let this goal use one of these tools, which are refused until then: %s", "次のツールをこのゴールで使う権限をオーナーに申請します。付与されるまでは拒否されます: %s"}
)

// gateway allowed. Plain text.
var (
	AllowedTitle   = Phrase{"Always allowed:", "常に許可されている操作:"}
	AllowedRevoked = Phrase{"%s will be asked about again.", "%s は次回から再び確認します。"}
	AllowedUnknown = Phrase{"nothing is allowed under the id %q; `gateway allowed` lists them", "ID %q の許可はありません。`gateway allowed` で一覧を確認できます"}
)
