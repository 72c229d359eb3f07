// Package digest says what a file is at one moment, in bounded memory.
package digest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"syscall"
)

// File is a regular file's size and hash. The zero File is no file.
type File struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256,omitempty"`
}

// Of returns the File of some content.
func Of(content []byte) File {
	sum := sha256.Sum256(content)
	return File{int64(len(content)), hex.EncodeToString(sum[:])}
}

// Absent reports whether err means that a path leads to nothing.
func Absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// Read returns a file and up to keep of its first bytes, both from one reading. For
// a path that holds no regular file it returns nothing, and no error.
func Read(folder fs.FS, name string, keep int64) (_ File, head []byte, _ error) {
	// Opening a named pipe would block for good.
	if info, err := fs.Stat(folder, name); Absent(err) || err == nil && !info.Mode().IsRegular() {
		return File{}, nil, nil
	}
	file, err := folder.Open(name)
	if err != nil {
		return File{}, nil, err
	}
	defer file.Close()
	hash, kept := sha256.New(), new(bytes.Buffer)
	first, err := io.Copy(io.MultiWriter(hash, kept), io.LimitReader(file, keep))
	if err != nil {
		return File{}, nil, err
	}
	rest, err := io.Copy(hash, file)
	return File{first + rest, hex.EncodeToString(hash.Sum(nil))}, kept.Bytes(), err
}
