package i18n

// Several gateways on one database. Plain text.
var (
	FolderElsewhere = Phrase{"the folder of %s is not on this node, %s. Open this page on %s", "%s のフォルダーはこのノード（%s）にはありません。%s でこのページを開いてください"}
	FolderNowhere   = Phrase{"no running node has the folder of %s", "%s のフォルダーを持つノードが起動していません"}
	FolderAwaited   = Phrase{
		"No running machine has the folder of %s. This waits, and goes on as soon as one does",
		"%s のフォルダーを持つマシンが起動していません。起動しだい、続きを実行します",
	}
	FolderPinned  = Phrase{"%s is pinned to %s", "%s は %s に固定されています"}
	FolderForeign = Phrase{
		"%s is not the folder in which %s has last worked, on node %s, so this node does not take its jobs",
		"%s は、%s が最後に（ノード %s で）使ったフォルダーではないため、このノードはその仕事を受け持ちません",
	}
	FolderCopied = Phrase{
		"%s is a copy of the folder of %s, and not shared storage, so this node does not take its jobs",
		"%s は %s のフォルダーのコピーで、共有ストレージではないため、このノードはその仕事を受け持ちません",
	}
	FolderUnwritable = Phrase{"%s cannot be written to, so this node does not take its agent's jobs: %s", "%s に書き込めないため、このノードはそのエージェントの仕事を受け持ちません: %s"}
	FolderLocked     = Phrase{"nothing was changed, since the agent's folder cannot be locked against the other machines: %s", "エージェントのフォルダーをほかのマシンに対してロックできないため、何も変更していません: %s"}
	FolderLost       = Phrase{"the folder of %s has gone from this node, which takes none of its jobs until it is back", "%s のフォルダーがこのノードから見えなくなりました。戻るまで、その仕事は受け持ちません"}

	NodeLine          = Phrase{"Node %s: %s", "ノード %s: %s"}
	NodeDraining      = Phrase{"draining", "引き継ぎ中"}
	NodeNoFolders     = Phrase{"no agent's folder", "エージェントのフォルダーなし"}
	StartNode         = Phrase{"This is the node %s, on PostgreSQL.", "ノード %s として、PostgreSQL で動作しています。"}
	BackupLacksFolder = Phrase{
		"The folder in which %s works is on another node. This backup has at most a stand-in for it, so it needs one from that node too.",
		"%s が使うフォルダーはほかのノードにあります。このバックアップには代わりのフォルダーしか含まれないため、そのノードのバックアップも必要です。",
	}
	RestoredToDatabase = Phrase{
		"The store is now in PostgreSQL. Each node's config.toml needs:\n\n[store]\nurl = %q",
		"ストアは PostgreSQL に入りました。各ノードの config.toml に次の設定が必要です:\n\n[store]\nurl = %q",
	}
	RestoredToFile   = Phrase{"The store is now a file in the home. Take [store] out of config.toml.", "ストアはホーム内のファイルになりました。config.toml から [store] を削除してください。"}
	NodesDiffer      = Phrase{"the nodes %s and %s have different settings: compare their %s", "ノード %s と %s の設定が異なります。%s を比べてください"}
	FolderInUse      = Phrase{"%s is at work in its folder on %s", "%s はノード %s のフォルダーで作業中です"}
	FolderAdopted    = Phrase{"%s is now the folder of %s. Restart the nodes that have it.", "%s を %s のフォルダーにしました。このフォルダーを持つノードを再起動してください。"}
	StoreUnreachable = Phrase{"The store cannot be reached. Work goes on once it can.", "ストアに接続できません。復旧しだい、作業を再開します。"}
	StatusNotHere    = Phrase{"the gateway is not running on this node", "このノードでは gateway は起動していません"}
)
