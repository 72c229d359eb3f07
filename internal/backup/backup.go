// Package backup writes a gateway's home to one archive, and makes a home from that.
//
// The archive is a gzipped tar, whose checksum covers all of it. In order, it holds:
//
//	backup.json    the format, and when it was made
//	store/000001…  the store at one moment, as JSON Lines that fit any back end
//	home/…         the files, which are read after that moment
//	contents.json  how much came before, so that nothing can be missing unnoticed
//
// Both directions stream. A restore that fails leaves the home empty, and one that is
// killed leaves a mark that [CheckWhole] refuses.
package backup

import (
	"time"

	"goalpost/internal/i18n"
)

// format is the archive's layout. An archive with a higher one is refused.
const format = 1

const (
	manifestName = "backup.json"
	storeFolder  = "store/"
	homeFolder   = "home/"
	contentsName = "contents.json"
)

type manifest struct {
	Format int       `json:"goalpost_backup_format"`
	Made   time.Time `json:"made"`
}

// Contents counts what an archive holds.
type Contents struct {
	Records int64 `json:"records"`
	Jobs    int64 `json:"jobs"`
	// Files counts links too, but no folders.
	Files int64 `json:"files"`
	Bytes int64 `json:"bytes"`
}

// Describe returns the counts as one line.
func (c Contents) Describe(lang i18n.Language) string {
	return lang.Text(i18n.BackupContents, lang.Number(c.Records), lang.Number(c.Jobs), lang.Number(c.Files), lang.Number(c.Bytes))
}
