package channels

import (
	"context"

	"goalpost/internal/doctor"
)

// Diagnoser is a channel that can ask its platform whether it is set up right.
type Diagnoser interface {
	// Diagnose changes nothing, takes no event and opens no connection for events,
	// since a gateway may be running the same bot.
	Diagnose(ctx context.Context) []doctor.Finding
}

// LoginFailed is the finding on a token that the platform has refused, or could not
// be asked about. source says where a token is to be had.
func LoginFailed(err error, refused bool, source string) doctor.Finding {
	finding := doctor.Unusable.Says("%v", err)
	if refused {
		return finding.Remedy("Copy the token anew from %s.", source)
	}
	return finding.Remedy("Check that this machine reaches the platform, and the base URL if you have set one.")
}

// CannotTell is the finding on a setting that the platform would not show.
func CannotTell(what string, err error) doctor.Finding {
	return doctor.Doubtful.Says("cannot read %s: %v", what, err).Remedy("Try again in a minute.")
}
