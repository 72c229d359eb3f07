package i18n

// /goal changes and /goal undo. Markdown.
var (
	ChangesTitle     = Phrase{"🗂 **What goal** `%s` **did to files**", "🗂 **ゴール** `%s` **によるファイルの変更**"}
	ChangesNone      = Phrase{"Goal `%s` has left no change to any file.", "ゴール `%s` によるファイルの変更は残っていません。"}
	ChangesUndone    = Phrase{"%s has since used undo on it.", "その後、%s さんが元に戻す操作を行いました。"}
	ChangesFailed    = Phrase{"**Calls that failed**", "**失敗した呼び出し**"}
	ChangesUntracked = Phrase{
		"**Changed, but not tracked** (over %d files, or unreadable), so neither shown nor undone",
		"**追跡していない変更**（%d ファイル超、または読み取り不可）。表示も復元もできません"}
	ChangesNoFile = Phrase{"The diffs above are cut short, and the whole cannot be sent (%s).", "上の差分は途中までです。全体は送れませんでした（%s）。"}

	UndoQuestion = Phrase{
		"↩️ **Put these files back as they were before goal** `%s`**?** What is there now goes to the trash folder.",
		"↩️ **次のファイルをゴール** `%s` **の前の状態に戻しますか**？ 現在の内容はごみ箱フォルダーに移します。"}
	UndoDone     = Phrase{"↩️ **These files are as they were before goal** `%s`", "↩️ **ゴール** `%s` **の前の状態に戻しました**"}
	UndoRefused  = Phrase{"**Refused, and left as they are**", "**戻さずに残すファイル**"}
	UndoNothing  = Phrase{"Goal `%s` has nothing that can be undone.", "ゴール `%s` には元に戻せる変更がありません。"}
	UndoNotYours = Phrase{"Only the creator of goal `%s` or an owner can undo it.", "ゴール `%s` を元に戻せるのは作成者かオーナーだけです。"}
	UndoRunning  = Phrase{"Goal `%s` is still under way. Stop it first.", "ゴール `%s` はまだ進行中です。先に中止してください。"}
	UndoMovedOn  = Phrase{
		"Nothing was undone: goal `%s` has gone on since that was asked.",
		"何も戻していません。確認のあとにゴール `%s` が先へ進んだためです。"}
)

// What became of one file. Plain text.
var (
	ChangeCreated = Phrase{"%s: created, %d bytes", "%s: 新規作成（%d バイト）"}
	ChangeRemoved = Phrase{"%s: removed, %d bytes", "%s: 削除（%d バイト）"}
	ChangeEdited  = Phrase{"%s: changed, %d → %d bytes", "%s: 変更（%d → %d バイト）"}
	UndoRemoves   = Phrase{"%s (new, so to the trash)", "%s（新規作成のため、ごみ箱へ）"}

	ChangeNoDiff   = Phrase{"(no diff: %s)", "（差分なし: %s）"}
	ChangeUnsure   = Phrase{"the outcome of the last call on it is unknown", "最後の呼び出しの結果が不明です"}
	ChangeTooLarge = Phrase{"it is over %d MiB", "%d MiB を超えています"}
	ChangeNotText  = Phrase{"it is not text", "テキストではありません"}
	ChangeNoCopy   = Phrase{
		"no copy is kept, as it is too large, too old or holds a secret",
		"コピーがありません（大きすぎる、古すぎる、またはシークレットを含むため）"}
	ChangeMoved    = Phrase{"it holds what was in %s, which cannot be put back", "元の %s を戻せないため、その内容を持つこのファイルは残します"}
	ChangeSince    = Phrase{"it has changed since", "その後に変更されています"}
	ChangeShared   = Phrase{"something else changed it too, while the goal ran", "ゴールの実行中に、ほかからも変更されています"}
	ChangesTooMany = Phrase{"the diffs before it come to %d MiB", "ここまでの差分が %d MiB に達しました"}
)
