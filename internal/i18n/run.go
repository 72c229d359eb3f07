package i18n

// What the run tool says to a model.
var (
	RunTool = Phrase{
		"Run a program in the work folder, with no input and no shell: pipes, redirection and globs are not interpreted. It and all it started end within %s. Allowed at once: %s. Anything else waits for an owner.",
		"作業フォルダーでプログラムを実行します。標準入力とシェルはなく、パイプ・リダイレクト・ワイルドカードは解釈されません。起動したプロセスはすべて %s以内に終了します。すぐ実行できるもの: %s。それ以外はオーナーの許可を待ちます。"}
	RunArgProgram = Phrase{"a name on PATH, or a path such as ./build.sh", "PATH 上の名前、または ./build.sh のようなパス"}
	RunArgDir     = Phrase{"a folder inside the work folder", "作業フォルダー内のフォルダー"}

	RunExited   = Phrase{"exit code %d", "終了コード %d"}
	RunTimedOut = Phrase{"the command was ended after %s. Do less in one call", "%sが経過したため、コマンドを終了させました。1 回の処理を減らしてください"}
	RunFlooded  = Phrase{
		"the command was ended for printing more than %d MiB. Have it print less, or write to a file",
		"出力が %d MiB を超えたため、コマンドを終了させました。出力を減らすか、ファイルに書き出してください"}
	RunCut = Phrase{
		"[%d characters left out. To see them, have the command print less, or write to a file and read that.]",
		"［%d 文字を省略。確認するには、出力を絞るか、ファイルに書き出して読んでください。］"}
	RunSandboxHint = Phrase{
		"[The sandbox may be the cause. It can write only in the work folder, $HOME and $TMPDIR, read little else but system folders, and connect only to these TCP ports: %s. The operator can add to read and tcp_ports (53 for DNS) under [run].]",
		"［サンドボックスが原因かもしれません。書き込めるのは作業フォルダー、$HOME、$TMPDIR だけで、ほかに読めるのは主にシステムのフォルダーです。接続できる TCP ポート: %s。運用者は [run] の read と tcp_ports（DNS は 53）で追加できます。］"}

	RunDenied     = Phrase{"the operator forbids this command (%s). Do not try it another way", "このコマンドは運用者が禁止しています（%s）。別の方法でも実行しないでください"}
	RunNoProgram  = Phrase{"give the program to run", "実行するプログラムを指定してください"}
	RunNotFound   = Phrase{"there is no program %q on PATH. Give its name alone, and each argument in args", "PATH に %q というプログラムはありません。program には名前だけを、引数は 1 つずつ args に指定してください"}
	RunCannot     = Phrase{"%s cannot be run: %s", "%s を実行できません: %s"}
	RunUnreadable = Phrase{
		"%s is outside what the sandbox may read. The operator can add the folder that it is installed in to read, under [run] in agent.toml",
		"%s はサンドボックスが読める範囲の外にあります。運用者は、インストール先のフォルダーを agent.toml の [run] の read に追加できます"}
	RunBadDir       = Phrase{"%q is not a folder inside the work folder", "%q は作業フォルダー内のフォルダーではありません"}
	RunHasNUL       = Phrase{"a command cannot hold a NUL character", "コマンドに NUL 文字は使えません"}
	RunHasSecret    = Phrase{"the command holds one of the gateway's secrets, and was not run", "コマンドに gateway のシークレットが含まれるため、実行していません"}
	RunTooLong      = Phrase{"a command may have %d bytes. Put the long part in a file", "コマンドは %d バイトまでです。長い部分はファイルに入れてください"}
	RunTooLongToAsk = Phrase{
		"this command needs an owner's permission, and is too long to show them (%d characters; at most %d). Put it in a file, and run that",
		"このコマンドにはオーナーの許可が必要ですが、長すぎて表示できません（%d 文字、上限 %d 文字）。ファイルに書いて、それを実行してください"}
	RunBatchArgument = Phrase{
		"%s is a batch file, whose shell would interpret the special characters in these arguments",
		"%s はバッチファイルのため、引数の特殊文字がシェルに解釈されてしまいます"}
)

// What is wrong with [run], or with the machine.
var (
	RunPatternEmpty = Phrase{"the pattern %q names no program", "パターン %q にプログラム名がありません"}
	RunPatternQuote = Phrase{
		"the pattern %q has an unclosed quote or a bad escape; single quotes keep backslashes as they are",
		"パターン %q の引用符が閉じていないか、エスケープが不正です。バックスラッシュをそのまま使うには一重引用符で囲んでください"}
	RunPatternStar = Phrase{
		"in the pattern %q, * can only be the last word, by itself; quote it to mean the character",
		"パターン %q: * は最後に単独でだけ使えます。文字としての * は引用符で囲んでください"}

	SandboxUnavailable = Phrase{
		"commands are refused, since there is no sandbox here: %s. To run them without one, set sandbox = false under [run] in the agent's agent.toml",
		"サンドボックスを使えないため、コマンドは実行しません: %s。サンドボックスなしで実行するには、エージェントの agent.toml の [run] に sandbox = false を設定してください"}
	SandboxWrongSystem = Phrase{"it needs Linux on amd64 or arm64, and this is %s on %s", "amd64 か arm64 の Linux が必要ですが、この環境は %s（%s）です"}
	SandboxNoLandlock  = Phrase{"it needs Linux 6.7 or later with Landlock turned on (%s)", "Landlock が有効な Linux 6.7 以降が必要です（%s）"}
	SandboxKernelLacks = Phrase{"the kernel lacks %s (%s)", "カーネルに %s がありません（%s）"}
	SandboxNoLauncher  = Phrase{"this program does not call sandbox.Main", "このプログラムは sandbox.Main を呼び出していません"}
	SandboxExposes     = Phrase{
		"%s must stay hidden from commands, but lies where they can write. Move it, or choose another work folder",
		"%s はコマンドから隠す必要がありますが、コマンドが書き込める場所にあります。移動するか、別の作業フォルダーを指定してください"}
	SandboxReadRelative = Phrase{"read: %q must start with / or ~/", "read: %q は / か ~/ で始めてください"}
	SandboxReadMissing  = Phrase{"read: %s", "read のパスを開けません: %s"}
	SandboxReadHidden   = Phrase{"read: %s is the gateway's own, and stays hidden", "read: %s は gateway 自身のものなので、読み取りを許可できません"}
	SandboxReadWritable = Phrase{
		"read: %s is in the work folder, which is readable already; for a link, name its target",
		"read: %s は作業フォルダー内にあり、すでに読めます。リンクの場合はリンク先を指定してください"}
)
