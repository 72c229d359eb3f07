// Package media tells what a file is by its bytes, never by its name, and makes
// images small enough to show to a model.
package media

import (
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

// Detect returns the type of a file's content, and the usual extension for it. The
// first bytes of MP4 and WebM do not tell a recording from a film, so sound does.
func Detect(content io.Reader, sound bool) (_ Type, extension string, _ error) {
	found, err := mimetype.DetectReader(content)
	if found.Is("image/vnd.mozilla.apng") {
		found = found.Parent()
	}
	name, _, _ := strings.Cut(found.String(), ";")
	if container, isVideo := strings.CutPrefix(name, "video/"); isVideo && sound && Type("audio/"+container).Kind() == Audio {
		name = "audio/" + container
	}
	return Type(name), cmp.Or(formats[Type(name)].extension, found.Extension()), err
}
