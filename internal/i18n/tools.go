package i18n

// What the tool loop says to a model.
var (
	ToolFailed    = Phrase{"Error: %s", "エラー: %s"}
	ToolArgReason = Phrase{"why, in a few words, for the person waiting", "待っている人に示す短い理由"}
	ToolMissing   = Phrase{
		"there is no tool named %q. The tools are: %s",
		"%q というツールはありません。使えるツール: %s"}
	ToolBadArguments = Phrase{
		"the arguments do not fit the tool's schema (%s). If they were cut off, send less at a time",
		"引数がツールのスキーマに合いません（%s）。途中で切れた場合は、1 回に送る量を減らしてください"}
	ToolSurplusArguments = Phrase{
		"nothing was done: the arguments must be one JSON object. Make a call of its own for each",
		"何も実行していません。引数は JSON オブジェクト 1 つにしてください。複数ある場合は別々に呼び出してください"}
	ToolOutcomeUnknown = Phrase{
		"Outcome unknown: the gateway stopped while this call was running, and has not repeated it. Check what happened before you try it again.",
		"結果不明: この呼び出しの実行中に gateway が停止しました。再実行はしていません。やり直す前に、何が起きたかを確認してください。"}
)

// What send_file says to a model.
var (
	SendFileTool   = Phrase{"Send a file from the work folder to this chat.", "作業フォルダーのファイルをこのチャットに送ります。"}
	SendFileQueued = Phrase{"%s (%d bytes) is on its way to the chat.", "%s（%d バイト）をチャットに送ります。"}
	SendFileEmpty  = Phrase{"%s is empty, and chats take no empty files", "%s は空です。空のファイルはチャットに送れません"}
	SendFileSecret = Phrase{"%s holds one of the gateway's secrets, and was not sent", "%s には gateway のシークレットが含まれるため、送信していません"}
	SendFileSize   = Phrase{
		"%s has %d bytes, and this chat takes at most %d. Split it, or say where it is",
		"%s は %d バイトで、このチャットの上限は %d バイトです。分割するか、保存場所を伝えてください"}
	SendFileNoWay = Phrase{
		"not sent: this chat cannot take files. The person has been told so, and where the file is",
		"送信していません。このチャットにはファイルを送れません。そのこととファイルの場所は、相手に伝えてあります"}
	ChatTakesNoFiles = Phrase{"this chat cannot take files", "このチャットにはファイルを送れません"}
)

// What the file tools say to a model.
var (
	FileTool = Phrase{
		"Read and change files in the work folder. write creates a file and its folders; build a long file with write, then append. remove moves to .trash.",
		"作業フォルダーのファイルを読み書きします。write はファイルと親フォルダーを作成します。長いファイルは write のあと append で続けてください。remove は .trash へ移動します。"}
	FileArgTo        = Phrase{"move, copy: the new path", "move, copy: 移動先・コピー先のパス"}
	FileArgOverwrite = Phrase{"write, move, copy: replace an existing file", "write, move, copy: 既存のファイルを置き換える"}
	FileArgOffset    = Phrase{"read: characters to skip", "read: 読み飛ばす文字数"}
	GrepTool         = Phrase{
		"Find lines that match a regular expression (RE2) in the work folder.",
		"作業フォルダーから、正規表現（RE2）に一致する行を探します。"}
	GrepArgInclude = Phrase{"regular expression on file names", "ファイル名に対する正規表現"}
	FdTool         = Phrase{
		"List files and folders whose name matches a regular expression, ignoring case. No pattern lists all.",
		"名前が正規表現に一致するファイルとフォルダーを一覧にします（大文字小文字は区別しません）。pattern を省略するとすべてを一覧にします。"}

	FileWrote    = Phrase{"Wrote %d bytes to %s.", "%[2]s に %[1]d バイトを書き込みました。"}
	FileAppended = Phrase{"Appended %d bytes to %s.", "%[2]s に %[1]d バイトを追記しました。"}
	FileMadeDir  = Phrase{"The folder %s exists now.", "フォルダー %s を用意しました。"}
	FileMoved    = Phrase{"Moved %s to %s.", "%s を %s へ移動しました。"}
	FileCopied   = Phrase{"Copied %s to %s.", "%s を %s へコピーしました。"}
	FileEmpty    = Phrase{"[No text here. The file has %d characters.]", "［ここに文字はありません。ファイルは %d 文字です。］"}
	FileMore     = Phrase{
		"[%d more characters. The same call returns the same text: read on with offset %d, or use grep.]",
		"［残り %d 文字。同じ呼び出しは同じ範囲を返します。offset %d で続きを読むか、grep を使ってください。］"}

	FileBadOp   = Phrase{"op must be one of %s", "op は %s のいずれかです"}
	FileNeeds   = Phrase{"this call needs %q", "この呼び出しには %q が必要です"}
	FileOutside = Phrase{
		"%s is outside the work folder",
		"%s は作業フォルダーの外です"}
	FileNotFound = Phrase{
		"%s does not exist. fd lists what does, and write creates a file",
		"%s は存在しません。fd で一覧を確認できます。ファイルの作成には write を使います"}
	FileExists = Phrase{
		"%s already exists. To replace a file, pass overwrite: true; to add to it, use append",
		"%s はすでに存在します。ファイルを置き換えるには overwrite: true を、追記するには append を使ってください"}
	FileNotRegular = Phrase{
		"%s is not a regular file. fd lists a folder",
		"%s は通常のファイルではありません。フォルダーの一覧には fd を使ってください"}
	FileOntoItself = Phrase{"%s cannot be moved or copied onto itself", "%s を同じ場所に移動・コピーすることはできません"}
	FileProtected  = Phrase{
		"%s cannot be changed: it is the work folder itself, or its trash",
		"%s は変更できません。作業フォルダー自体か、そのゴミ箱です"}
	FileTooLarge = Phrase{"%s is over the limit of %d MiB", "%s は上限の %d MiB を超えています"}
	FileNotText  = Phrase{
		"%s is not text in UTF-8, or in UTF-16 with a byte order mark",
		"%s は UTF-8（または BOM 付き UTF-16）のテキストではありません"}
	FileAppendUTF16 = Phrase{
		"%s is in UTF-16, which append would corrupt. Read it and write it anew",
		"%s は UTF-16 のため、append すると壊れます。読み込んでから書き直してください"}

	SearchBadPattern = Phrase{
		`%s is not a valid regular expression (%s). Globs do not work: write \.md$, not *.md`,
		`%s が正しい正規表現ではありません（%s）。glob は使えません。*.md ではなく \.md$ と書いてください`}
	SearchNothing = Phrase{"No matches.", "一致するものはありません。"}
	SearchTotal   = Phrase{"%d matching lines in %d files:", "一致した行は %d 行、ファイルは %d 個:"}
	SearchMore    = Phrase{
		"[%d more are not shown. Narrow the pattern or the path.]",
		"［ほかに %d 件あります。pattern か path を絞ってください。］"}
	SearchSkipped = Phrase{
		"[Not searched, because they are not text, are too large or cannot be read: %d, such as %s.]",
		"［テキストでない、大きすぎる、または読めないため検索しなかったもの: %d 件（%s など）。］"}
	SearchFoldersSkipped = Phrase{
		"[Hidden and build folders were not entered: %d, such as %s. Pass one as path to search it.]",
		"［隠しフォルダーとビルド用フォルダーには入っていません: %d 件（%s など）。検索するには path に指定してください。］"}
	SearchStopped = Phrase{
		"[Stopped after %d entries. Pass a narrower path.]",
		"［%d 件で打ち切りました。path を絞ってください。］"}
)
