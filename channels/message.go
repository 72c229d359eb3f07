package channels

import (
	"io"
	"time"
)

// Button is one button under a message.
type Button struct {
	ID    ButtonID `json:"id"`
	Label string   `json:"label"`
}

// Message is something to say, of any length, or else a file.
type Message struct {
	Text Markdown `json:"text,omitempty"`
	// Buttons are rows of buttons.
	Buttons [][]Button `json:"buttons,omitempty"`
	// Quiet asks for no notification.
	Quiet bool `json:"quiet,omitempty"`
	// Ping is someone who would not be notified otherwise, as in a thread that
	// they have not written in. Nothing in Text ever pings.
	Ping UserID `json:"ping,omitempty"`
	File *File  `json:"file,omitempty"`
	// Tag, if set, comes back with any reply to the message.
	Tag Tag `json:"tag,omitempty"`
}

// Tag says what one of the gateway's messages is about. No platform sees it.
type Tag string

// File is a file that the gateway keeps for sending.
type File struct {
	// ID is its name in the gateway's folder of such files.
	ID   string    `json:"id"`
	Name string    `json:"name"`
	Size int64     `json:"size"`
	Made time.Time `json:"made"`
}

// Part is a message, or a piece of one, that fits a channel's capabilities.
type Part struct {
	// Key is the same for every try at one part, and at most 25 characters long.
	// A platform that can drop repeats should be given it.
	Key string
	// Repeat is set if an earlier try may have arrived, at some time after Queued.
	Repeat  bool
	Queued  time.Time
	Text    Rich
	Buttons [][]Button
	Quiet   bool
	Ping    UserID
	Tag     Tag
	// File and its Content stand instead of text.
	File    *File
	Content io.Reader
}

// Command is an entry of a platform's command menu.
type Command struct {
	Name, Description string
	// Argument describes what may follow the name, or is empty.
	Argument string
	// Open is set if that is free text, which a file may go with.
	Open bool
}
