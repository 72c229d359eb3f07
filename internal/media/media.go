// Package media tells what a file is by its bytes, never by its name, and makes
// images small enough to show to a model.
package media

import (
	"bytes"
	"cmp"
	"io"
	"strings"

	"github.com/gabriel-vasile/mimetype"
)

// Type is a media type without parameters, such as "image/png".
type Type string

// The types that the gateway names.
const (
	JPEG Type = "image/jpeg"
	PNG  Type = "image/png"
	GIF  Type = "image/gif"
	WebP Type = "image/webp"
	MP3  Type = "audio/mpeg"
	WAV  Type = "audio/wav"
	PDF  Type = "application/pdf"
)

// Kind is how a file reaches an agent.
type Kind string

// All kinds but Other are shown to the model.
const (
	Image    Kind = "image"
	Audio    Kind = "audio"
	Video    Kind = "video"
	Document Kind = "pdf"
	Other    Kind = "other"
)

// MaxMB is the largest file of each kind, in millions of bytes. All but Other fit
// the narrowest wire's 20 MB request as base64, so none depends on the recipient.
var MaxMB = map[Kind]int64{Image: 10, Audio: 10, Video: 12, Document: 10, Other: 50}

// MB is the unit of MaxMB.
const MB = 1_000_000

// formats has the kind and the usual extension of all that some model can take.
var formats = map[Type]struct {
	kind      Kind
	extension string
}{
	JPEG: {Image, ".jpg"}, PNG: {Image, ".png"}, GIF: {Image, ".gif"}, WebP: {Image, ".webp"}, PDF: {Document, ".pdf"},
	MP3: {Audio, ".mp3"}, WAV: {Audio, ".wav"}, "audio/ogg": {Audio, ".ogg"}, "audio/flac": {Audio, ".flac"},
	"audio/x-m4a": {Audio, ".m4a"}, "audio/mp4": {Audio, ".m4a"}, "audio/webm": {Audio, ".webm"},
	"video/mp4": {Video, ".mp4"}, "video/webm": {Video, ".webm"}, "video/quicktime": {Video, ".mov"},
}

// Kind returns the type's kind.
func (t Type) Kind() Kind { return cmp.Or(formats[t].kind, Other) }

// Label returns the name by which people know a type that a model can take, such as "PNG".
func (t Type) Label() string { return strings.ToUpper(strings.TrimPrefix(formats[t].extension, ".")) }

// Detect returns the type of a file's content, and the usual extension for it.
func Detect(content io.Reader) (_ Type, extension string, _ error) {
	all, err := io.ReadAll(io.LimitReader(content, MaxMB[Video]*MB))
	found := mimetype.Detect(all)
	name, _, _ := strings.Cut(found.String(), ";")
	t := refine(Type(name), all)
	return t, cmp.Or(formats[t].extension, found.Extension()), err
}

const unknown Type = "application/octet-stream"

// refine corrects the types that would send a file the wrong way.
func refine(t Type, content []byte) Type {
	has := func(s string) bool { return bytes.Contains(content, []byte(s)) }
	const track = "hdlr\x00\x00\x00\x00\x00\x00\x00\x00"
	switch {
	case t == PDF && !bytes.HasPrefix(bytes.TrimLeft(content, "\ufeff \r\n"), []byte("%PDF-")):
		return unknown // a text about PDFs, or an archive of them
	case t == WebP && bytes.Contains(content[:min(len(content), 1024)], []byte("ANIM")):
		return unknown // which cannot be decoded here
	case t == "image/vnd.mozilla.apng" || t == "image/apng":
		return PNG
	// Voice notes come in the same containers as films.
	case t == "video/mp4" && has(track+"soun") && !has(track+"vide"):
		return "audio/mp4"
	case t == "video/webm" && (has("A_OPUS") || has("A_VORBIS")) && !has("V_VP8") && !has("V_VP9") && !has("V_AV1") && !has("V_MPEG"):
		return "audio/webm"
	}
	return t
}
