package i18n

// The blackboard, for models.
var (
	BlackboardTool = Phrase{
		`Working notes that the agents and people of this chat share, one for each job. list shows all, and read one (give agent for another's). write begins your note in "doing"; append adds to it; move gives it another state; remove discards it. You change only your own, and not once it is "done". Give your answer as a reply, not here.`,
		`このチャットのエージェントと人が共有する作業メモです（1 つの仕事に 1 枚）。list で一覧、read で 1 枚を読みます（他人のものは agent を指定）。write で自分のメモを "doing" に作り、append で追記、move で state を変更、remove で破棄します。変更できるのは自分のメモだけで、"done" のものは変えられません。回答はここではなく返答で伝えてください。`}
	BlackboardReadTool = Phrase{"Working notes that the agents of this chat share, one for each job. list shows all, and read one, by its agent and job.", "このチャットのエージェントが共有する作業メモです。list で一覧、read で agent と job を指定して 1 枚を読みます。"}
	BlackboardChanged  = Phrase{"The blackboard is changed.", "黒板を更新しました。"}
	BlackboardNoSuch   = Phrase{"%s has no note for the job %q; list shows those that there are", "%s には仕事 %q のメモがありません。list で一覧を確認できます"}
	BlackboardNotOwn   = Phrase{"you can change only your own notes", "変更できるのは自分のメモだけです"}
	BlackboardExists   = Phrase{"you have a note for %q already. Append to it, or use another name", "%q のメモはすでにあります。追記するか、別の名前にしてください"}
	BlackboardDone     = Phrase{"%q is done, and stays as it is. Begin a new job under another name", "%q は完了済みで変更できません。別の名前で新しい仕事を始めてください"}
	BlackboardTooLong  = Phrase{"a note holds at most %d characters", "メモは %d 文字までです"}
	BlackboardFull     = Phrase{"the blackboard has %d notes, and is full. Remove some of yours", "黒板は %d 枚でいっぱいです。自分のメモを整理してください"}
)

// /board. Markdown, but for the menu.
var (
	MenuBoard         = Phrase{"Show the agents' blackboard", "エージェントの黒板を表示"}
	MenuBoardArgument = Phrase{"A note's number, or remove, clear, trash, restore", "メモの番号、または remove、clear、trash、restore"}
	BlackboardUsage   = Phrase{
		"`/board <number>` shows a note. `/board remove <number>` puts one in the trash, and `/board clear` all that are done. `/board trash` lists those, and `/board restore <number>` brings one back.",
		"`/board <番号>` でメモを表示します。`/board remove <番号>` で 1 枚を、`/board clear` で完了分すべてをゴミ箱に移します。`/board trash` でゴミ箱を表示し、`/board restore <番号>` で戻せます。"}
	BlackboardEmpty    = Phrase{"The blackboard of this chat is empty. Agents that work in a team write their notes on it.", "このチャットの黒板は空です。チームで働くエージェントがここにメモを書きます。"}
	BlackboardLine     = Phrase{"`%d` **%s** · %s", "`%d` **%s** の「%s」"}
	BlackboardNoNumber = Phrase{"There is no note %d. `/board` lists them.", "メモ %d はありません。`/board` で一覧を確認できます。"}
	BlackboardNotYours = Phrase{"In a group, only an owner can tidy the blackboard.", "グループで黒板を整理できるのはオーナーだけです。"}
	BlackboardTrashed  = Phrase{"Notes moved to the trash: %d.", "%d 枚のメモをゴミ箱に移しました。"}
	BlackboardRestored = Phrase{"%s is back on the board.", "「%s」を黒板に戻しました。"}
	BlackboardIsUp     = Phrase{"The board has a note for %s already.", "「%s」のメモはすでに黒板にあります。"}

	ColumnDoing   = Phrase{"**In progress**", "**進行中**"}
	ColumnOnHold  = Phrase{"**On hold**", "**保留**"}
	ColumnDone    = Phrase{"**Done**", "**完了**"}
	ColumnTrash   = Phrase{"**Trash**", "**ゴミ箱**"}
	BadgeStopped  = Phrase{"(stopped)", "（停止中）"}
	BadgeGone     = Phrase{"(its agent is gone)", "（担当者不在）"}
	BadgeBusy     = Phrase{"(in motion)", "（作業中）"}
	BadgeYourTurn = Phrase{"(its plan waits for you)", "（計画の確認待ち）"}
)
