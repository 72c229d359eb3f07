package i18n

// Why `gateway eval` cannot run. Plain text.
var (
	EvalUnreadable   = Phrase{"the cases in %s cannot be used:\n%s", "%s のケースを使えません:\n%s"}
	EvalNoCases      = Phrase{"it has no .toml file. Folders in it are not searched", ".toml ファイルがありません。サブフォルダーは探しません"}
	EvalTooManyCases = Phrase{"it has %d cases, over the limit of %d", "ケースが %d 件あり、上限の %d 件を超えています"}
	EvalBadCase      = Phrase{"%s: %s", "ケース %s: %s"}
	EvalQuoteNames   = Phrase{`%s. A file's name needs quotes, as in "report.md"`, `%s。ファイル名は "report.md" のように引用符で囲んでください`}
	EvalNoGoal       = Phrase{"goal is missing", "goal がありません"}
	EvalGoalTooLong  = Phrase{"goal and criteria are over the limit of %d characters", "goal と criteria が上限の %d 文字を超えています"}
	EvalBadExpect    = Phrase{`expect must be "accept" or "reject"`, `expect には "accept" か "reject" を指定してください`}
	EvalGrant        = Phrase{"a grant: line needs an owner, and a case has none", "grant: 行にはオーナーの承認が必要ですが、ケースにはオーナーがいません"}
	EvalBadPath      = Phrase{"%q is not a file's path inside the work folder", "%q は作業フォルダー内のファイルのパスではありません"}
	EvalTooManyFiles = Phrase{"it names over %d files", "ファイルが上限の %d 個を超えています"}
	EvalWrittenAlone = Phrase{"[written] counts only with a submission, above the first heading", "[written] には、最初の見出しより上に submission が必要です"}
	EvalContainsIdle = Phrase{
		`[contains] counts only with expect = "accept" and no submission`,
		`[contains] を使えるのは、expect = "accept" で submission がない場合だけです`}
	EvalContainsEmpty = Phrase{"[contains] %q has an empty text, which any file holds", "[contains] の %q に空の文字列があります。どのファイルにも一致してしまいます"}
	EvalUnknownAgent  = Phrase{"there is no agent %q; those are %s", "エージェント %q はありません。あるのは %s です"}
	EvalCodingAgent   = Phrase{
		"%s is a coding agent, which has no sandbox and asks owners for permission. Name another with --agent",
		"%s はコーディングエージェントで、サンドボックスがなく、オーナーの許可も必要です。--agent で別のエージェントを指定してください"}
	EvalUnknownModel = Phrase{"%q is not a name under [models]; those are %s", "%q は [models] にありません。あるのは %s です"}
	EvalModelAlone   = Phrase{"--model counts only with --matrix", "--model は --matrix と一緒に指定してください"}
	EvalNeedsKey     = Phrase{"the model %s needs the environment variable %s", "モデル %s には環境変数 %s が必要です"}
	EvalNoResults    = Phrase{"no case gave a result", "結果が出たケースはありません"}
	EvalStopped      = Phrase{"stopped after %d of %d goal runs", "ゴールの実行 %[2]d 回のうち %[1]d 回で停止しました"}
)

// What it says before and while it runs.
var (
	EvalStarter    = Phrase{"the starter set (model-labelled)", "スターターセット（モデルがラベル付け）"}
	EvalPlan       = Phrase{"Goal runs to make: %d, with the agent %s, from %s.", "ゴールを %d 回実行します。エージェントは %s、ケースは %s です。"}
	EvalProgress   = Phrase{"[%d/%d] %s: %s", "[%d/%d 回] %s: %s"}
	EvalTrial      = Phrase{"%s (%s as %s)", "%s（%s、役割 %s）"}
	EvalLeftOut    = Phrase{"these tools are left out, since they need an owner or have no sandbox: %s", "オーナーの承認が必要か、サンドボックスがないため、次のツールは使いません: %s"}
	EvalNoPlanner  = Phrase{"no planner is measured, since %s", "プランナーは測定しません。理由: %s"}
	EvalNoTeam     = Phrase{"the agent has no [team]", "エージェントに [team] がありません"}
	EvalTooFew     = Phrase{"a cell needs %d results, so none for the %s can be resolved", "セルの確定には %d 件の結果が必要なため、%s のセルは確定しません"}
	EvalNotWritten = Phrase{"the case's file %s could not be written", "ケースのファイル %s を書き込めませんでした"}
	EvalLacks      = Phrase{"%s does not contain %q", "%s に %q が含まれていません"}
)

// Its report. A tab ends a column.
var (
	EvalCaseColumns = Phrase{
		"CASE\tKIND\tVERDICT\tEXPECTED\tAGREES\tPASSED\tROUNDS\tTOKENS · COST",
		"ケース\t種類\t判定\t期待\t一致\t合格\tラウンド\tトークン · 費用"}
	EvalCellColumns = Phrase{
		"ROLE\tMODEL\tSCORE\tRESULTS\tRESOLVED\tTOKENS · COST",
		"役割\tモデル\tスコア\t結果\t確定\tトークン · 費用"}
	EvalWorkCase  = Phrase{"work", "作業"}
	EvalJudgeCase = Phrase{"judge", "判定"}
	EvalAccept    = Phrase{"accept", "承認"}
	EvalReject    = Phrase{"reject", "却下"}
	EvalUnjudged  = Phrase{"unjudged", "未判定"}
	EvalNoResult  = Phrase{"no result", "結果なし"}
	EvalYes       = Phrase{"yes", "はい"}
	EvalNo        = Phrase{"no", "いいえ"}
	EvalShare     = Phrase{"%d of %d (%d%%)", "%[2]d 件中 %[1]d 件（%[3]d%%）"}
	EvalPassRate  = Phrase{"Pass rate of work cases: %s. Mean rounds: %s", "作業ケースの合格率: %s。平均ラウンド数: %s"}
	EvalAgreement = Phrase{"Judge agreement: %s. False accepts: %d. False rejects: %d", "判定の一致率: %s。誤った承認: %d 件。誤った却下: %d 件"}
	EvalInfra     = Phrase{"No result, and so in neither figure: %d", "結果なし（どちらの率にも含めません）: %d 件"}
	EvalCost      = Phrase{"Cost: %s", "費用: %s"}
	EvalNoPrice   = Phrase{"Dollars count only where the config has a price.", "金額は、設定に価格がある場合だけ数えます。"}
	EvalSaved     = Phrase{
		"Wrote %s. The gate reads only resolved cells, and a running gateway takes them at its next reload (SIGHUP).",
		"%s に書き込みました。ゲートが読むのは確定したセルだけです。実行中のゲートウェイには、次の再読み込み（SIGHUP）で反映されます。"}
)
