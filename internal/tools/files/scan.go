package files

import (
	"cmp"
	"context"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"goalpost/internal/safely"
	"goalpost/internal/secret"
	"goalpost/internal/tools/linematch"
)

const (
	// maxScanners bounds the files that one search holds in memory.
	maxScanners = 8
	// batchSize makes handing work to a scanner cheap, and still spreads one large folder.
	batchSize = 32
)

// scanned is a file's number of matching lines, if it could be read.
type scanned struct {
	path, name string
	read       bool
	lines      int
}

// batch is some files of one folder. It has its own handle, since the walk moves on.
type batch struct {
	dir   *os.Root
	files []*scanned
}

// scan counts the matching lines of the wanted files below start, on several
// cores. It returns the files in the order of the walk.
func (g *lineSearch) scan(ctx context.Context, start string, wanted func(name string) bool) ([]*scanned, error) {
	batches := make(chan batch, 4*maxScanners)
	var scanners errgroup.Group
	for range min(runtime.GOMAXPROCS(0), maxScanners) {
		scanners.Go(func() (err error) {
			sc := scanner{secrets: g.secrets, matcher: g.pattern.Matcher(ctx), maxMiB: g.maxMiB}
			for b := range batches {
				err = cmp.Or(err, safely.Do(func() error { return sc.count(ctx, b) }))
			}
			return err
		})
	}
	var (
		all     []*scanned
		filling batch
		source  *os.Root // the walk's handle on the folder of filling
	)
	send := func() {
		if filling.dir != nil { // without one, its files stay unread and are reported so
			batches <- filling
		}
	}
	err := g.walk(ctx, start, func(e entry) {
		if e.IsDir() || !wanted(g.secrets.Hide(e.Name())) {
			return
		}
		file := &scanned{path: e.path, name: e.name}
		if all = append(all, file); !e.Type().IsRegular() {
			return
		}
		if e.dir != source || len(filling.files) == batchSize {
			send()
			dir, _ := e.dir.OpenRoot(".")
			filling, source = batch{dir: dir}, e.dir
		}
		filling.files = append(filling.files, file)
	})
	send()
	close(batches)
	return all, cmp.Or(scanners.Wait(), err, context.Cause(ctx))
}

// scanner is what one goroutine reuses from file to file.
type scanner struct {
	secrets secret.Set
	matcher *linematch.Matcher
	maxMiB  int64
	file    textFile
}

func (sc *scanner) count(ctx context.Context, b batch) error {
	defer b.dir.Close()
	for _, file := range b.files {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		file.read = sc.file.load(b.dir, file.name, sc.maxMiB) == nil
		// Only masked text is ever matched, or a pattern could spell a secret out. But
		// masking costs more than the search, and most files are out with or without it.
		if file.read && !sc.matcher.Excludes(sc.file.text, secret.Mask) {
			for range sc.matcher.Lines(sc.secrets.HideBytes(sc.file.text)) {
				file.lines++
			}
		}
	}
	return nil
}
