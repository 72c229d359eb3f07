package media

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"

	"github.com/disintegration/imaging"
	_ "golang.org/x/image/webp" // imaging brings the other decoders
)

const (
	// maxEdge is the longest that models look at; more pixels only cost tokens.
	maxEdge = 1568
	// MaxPixels bounds the memory that a small file can ask for.
	MaxPixels    = 64_000_000
	maxImageSize = 2 * MB
)

// ErrTooManyPixels is for an image of more than MaxPixels.
var ErrTooManyPixels = fmt.Errorf("the image has over %d pixels", MaxPixels)

// Shrunk is an image that a model can be shown.
type Shrunk struct {
	Content []byte
	Type    Type
	// Scale is its width as a percentage of the original's.
	Scale int
}

// Shrink returns an image upright, within 1568 pixels and 2 MB, as JPEG or PNG,
// which every wire carries. A small PNG stays as it is, for its sharp text. All
// else is encoded anew, which also drops where a photo was taken.
func Shrink(content []byte) (Shrunk, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(content))
	if err != nil {
		return Shrunk{}, err
	}
	if int64(size.Width)*int64(size.Height) > MaxPixels {
		return Shrunk{}, ErrTooManyPixels
	}
	picture, err := imaging.Decode(bytes.NewReader(content), imaging.AutoOrientation(true))
	if err != nil {
		return Shrunk{}, err
	}
	if format == "png" && max(size.Width, size.Height) <= maxEdge && len(content) <= maxImageSize {
		return Shrunk{content, PNG, 100}, nil
	}
	picture = imaging.Fit(picture, maxEdge, maxEdge, imaging.CatmullRom)
	flat := image.NewRGBA(picture.Bounds())
	draw.Draw(flat, flat.Bounds(), image.NewUniform(color.White), image.Point{}, draw.Src) // JPEG has no transparency
	draw.Draw(flat, flat.Bounds(), picture, image.Point{}, draw.Over)
	var out bytes.Buffer
	for quality := 85; quality > 0 && (out.Len() == 0 || out.Len() > maxImageSize) && err == nil; quality -= 20 {
		out.Reset()
		err = jpeg.Encode(&out, flat, &jpeg.Options{Quality: quality})
	}
	return Shrunk{out.Bytes(), JPEG, max(1, min(100, 100*maxEdge/max(1, size.Width, size.Height)))}, err
}
