package i18n

// Why a coding agent's turn failed.
var (
	ACPCannotStart = Phrase{
		"the coding agent could not be started; check command under [acp]: %s",
		"コーディングエージェントを起動できませんでした。[acp] の command を確認してください: %s"}
	ACPExited = Phrase{
		"the coding agent ended before it had answered, with exit code %d",
		"コーディングエージェントが回答の前に終了しました（終了コード %d）"}
	ACPLastOutput = Phrase{"%s. Its last output: %s", "%s。最後の出力: %s"}
	ACPNeedsLogin = Phrase{
		"the coding agent is not logged in (%s). Give it an API key with env under [acp], or log in with its own command, as the user that the gateway runs as",
		"コーディングエージェントがログインしていません（%s）。[acp] の env で API キーを渡すか、ゲートウェイを実行しているユーザーで、エージェント自身のコマンドからログインしてください"}
	ACPLoginMethods = Phrase{"%s. It offers: %s", "%s。使える方法: %s"}
	ACPVersion      = Phrase{
		"the coding agent speaks version %d of the Agent Client Protocol, and the gateway version %d",
		"コーディングエージェントの Agent Client Protocol はバージョン %d ですが、ゲートウェイはバージョン %d です"}
	ACPNoHandshake = Phrase{
		"the coding agent opened no session within %g seconds; check that command under [acp] starts it in ACP mode",
		"コーディングエージェントが %g 秒以内にセッションを開始しませんでした。[acp] の command が ACP モードで起動するものか確認してください"}
	ACPTimedOut = Phrase{
		"the coding agent was stopped after %g seconds of work, its timeout_secs",
		"作業時間が timeout_secs の %g 秒に達したため、コーディングエージェントを停止しました"}
	ACPFailed  = Phrase{"the coding agent reported an error: %s", "コーディングエージェントがエラーを返しました: %s"}
	ACPRefused = Phrase{"the coding agent refused the request", "コーディングエージェントが依頼を拒否しました"}
	ACPGaveUp  = Phrase{
		"the coding agent ended its turn because this was not permitted: %s",
		"次の操作が許可されなかったため、コーディングエージェントがターンを終了しました: %s"}
	ACPStopped = Phrase{
		"the coding agent ended its turn unfinished, giving the reason %q",
		"コーディングエージェントが途中でターンを終了しました（理由: %q）"}
	ACPLongMessage = Phrase{
		"the coding agent was stopped, as it sent a message of over %d MB",
		"%d MB を超えるメッセージを送ってきたため、コーディングエージェントを停止しました"}
	ACPManyRequests = Phrase{
		"the coding agent was stopped, as it made over %d requests in one turn",
		"1 回のターンで %d 件を超えるリクエストを送ってきたため、コーディングエージェントを停止しました"}
)

// What is noted in a coding agent's prompt, and in the record of its calls.
var (
	ACPMediaLeftOut = Phrase{
		"[The attachment %q (%s) is left out, as you cannot be given that kind of file. Say so in your answer.]",
		"［添付ファイル %q（%s）は、あなたに渡せない種類のため省きました。回答でそのことを伝えてください。］"}
	ACPCut         = Phrase{"[cut for length; SHA-256 of the whole] %s", "［長いため省略。全体の SHA-256］%s"}
	ACPMorePaths   = Phrase{"[more paths are left out; their SHA-256] %s", "［ほかのパスは省略。その SHA-256］%s"}
	ACPDiff        = Phrase{"[A diff of %s: %d bytes in place of %d.]", "［%[1]s の差分: %[3]d バイトを %[2]d バイトに置き換え。］"}
	ACPNotText     = Phrase{"[Content that is not text.]", "［テキスト以外の内容。］"}
	ACPExitCode    = Phrase{"[Exit code %d.]", "［終了コード %d。］"}
	ACPDenied      = Phrase{"[Permission was not given.]", "［許可されませんでした。］"}
	ACPNotAsked    = Phrase{"[Permission was not given, as nobody could be asked: %s]", "［確認できなかったため、許可されませんでした: %s］"}
	ACPNoAllowOnce = Phrase{
		"[Permission was not given, as the agent offered no way to allow this only once.]",
		"［今回だけ許可する選択肢をエージェントが示さなかったため、許可されませんでした。］"}
	ACPUnreadable = Phrase{
		"[%d of the agent's updates could not be read, and are left out.]",
		"［エージェントからの更新のうち %d 件は読み取れず、省きました。］"}
)
