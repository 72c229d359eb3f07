package files

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"goalpost/internal/durable"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// append writes in the file's style. Whole lines start on a line of their own, as the note then says.
func (f Folder) append(name, content string) (note string, err error) {
	if err := f.regular(name, maxFileMiB); errors.Is(err, fs.ErrNotExist) {
		var taken error // by another call, which has created it meanwhile
		err = f.put(name, strings.NewReader(content), fileMode, func() error {
			taken = f.vacant(name, false)
			return taken
		})
		if taken == nil || f.regular(name, maxFileMiB) != nil {
			return "", err
		}
	} else if err != nil {
		return "", err
	}
	unlock, err := f.lock.Take(&changing) // or an edit might replace the file between the opening and the writing
	if err != nil {
		return "", err
	}
	defer unlock()
	file, err := f.root.OpenFile(name, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return "", err
	}
	err = durable.Fill(file, func(w io.Writer) error {
		defer unlock()
		kept, isText := styleOf(file)
		if !isText {
			return i18n.Error(i18n.FileAppendEncoded, name)
		}
		size, err := file.Seek(0, io.SeekEnd)
		if err != nil {
			return err
		}
		if strings.HasSuffix(content, "\n") && !strings.ContainsAny(content[:1], "\r\n") && endsMidLine(file, size, kept.Mark) {
			content, note = "\n"+content, "\n"+f.lang.Text(i18n.FileLineEnded)
		}
		_, err = io.WriteString(w, kept.Encode(content))
		return err
	})
	return note, err
}

// styleOf goes by a file's start, so that a long log is not read for each new line.
func styleOf(file io.Reader) (_ text.Style, isText bool) {
	const enough = 1 << 20
	head, readErr := io.ReadAll(io.LimitReader(file, enough))
	content, err := text.Decode(head)
	if err == nil { // the limit may fall inside a character
		_, _, err = encoding.UTF8Validator.Transform(content, content, len(head) < enough)
	}
	return text.StyleOf(head, content), readErr == nil && (err == nil || errors.Is(err, transform.ErrShortSrc)) && bytes.IndexByte(content, 0) < 0
}

// endsMidLine reports whether a file's last line has no ending.
func endsMidLine(file io.ReaderAt, size int64, mark string) bool {
	for _, end := range []string{"\n", "\r"} {
		encoded := text.Style{Mark: mark}.Encode(end)
		last := make([]byte, len(encoded))
		if _, err := file.ReadAt(last, size-int64(len(last))); err != nil || string(last) == encoded {
			return false
		}
	}
	return size > int64(len(mark))
}
