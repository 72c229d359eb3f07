package i18n

// The commands that need the store. Plain text.
var (
	StatusNotRunning = Phrase{"the gateway is not running", "gateway は起動していません"}
	StatusDown       = Phrase{"down: %s", "停止中のチャンネル: %s"}
	StatusModels     = Phrase{"Models: %s", "モデル: %s"}
	StatusNoModel    = Phrase{"a model that is in use is not set up", "使用するモデルが設定されていません"}
	StatusOwnServer  = Phrase{"This gateway's own MCP server: listening", "この gateway 自身の MCP サーバー: 待ち受け中"}
	ControlUnknown   = Phrase{
		"the running gateway does not know %s. Restart it, if it is of an earlier release",
		"起動中の gateway は %s に対応していません。古いリリースであれば再起動してください"}
)

// Backups. Plain text.
var (
	BackupContents = Phrase{"Records: %s. Jobs and timers: %s. Files: %s (%s bytes).", "レコード %s 件、ジョブとタイマー %s 件、ファイル %s 個（%s バイト）。"}
	BackupMade     = Phrase{
		"Wrote %s\n%s\nIt is not encrypted, and holds every conversation and any secret files in the home.",
		"%s に書き出しました。\n%s\n暗号化はされていません。すべての会話と、ホーム内の秘密情報のファイルが含まれます。"}
	BackupRestored = Phrase{
		"Restored the backup of %s to %s\n%s\nBefore you start this gateway, stop the old one, and provide the secrets that are kept outside the home.",
		"%s のバックアップを %s に復元しました。\n%s\n起動する前に、元の gateway を停止し、ホームの外にある秘密情報を用意してください。"}
	BackupExposed    = Phrase{"⚠️ Other users may be able to read %s, whose mode is %04o. Restrict it with chmod.", "⚠️ %s のモードは %04o で、ほかのユーザーが読める可能性があります。chmod で制限してください。"}
	BackupIncomplete = Phrase{"the backup lacks what could not be read: %d of the files and folders", "読み取れなかったファイルまたはフォルダー %d 個は、バックアップに含まれていません"}

	BackupUnreadable = Phrase{"Left out %q: %s", "%q は含めませんでした: %s"}
	BackupSpecial    = Phrase{"Left out %q, which is a socket, a pipe or a device.", "%q はソケット、パイプまたはデバイスなので、含めませんでした。"}
	BackupChanged    = Phrase{"%q kept changing while it was read. Its copy may be torn.", "%q は読み取り中に変更され続けました。コピーが不完全な可能性があります。"}
	BackupFollowed   = Phrase{"%q is a link. The backup holds a copy of %q in its place.", "%q はリンクです。バックアップには、代わりに %q のコピーを含めました。"}
	BackupLinkOnly   = Phrase{"%q is kept as a link only: %q cannot be reached, or holds the home itself.", "%q はリンクのみを含めました: %q にアクセスできないか、その中にホーム自体があります。"}
	BackupNoConfig   = Phrase{
		"The home has no config.toml. Settings from --config or the environment are not in the backup.",
		"ホームに config.toml がありません。--config や環境変数による設定は、バックアップに含まれません。"}
)
