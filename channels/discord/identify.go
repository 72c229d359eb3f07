package discord

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/bwmarrin/discordgo"

	"goalpost/internal/backoff"
)

// Discord takes one IDENTIFY in five seconds, and resets the token of a bot that
// sends 1,000 in a day. These allow ten in a row and 730 a day.
const (
	identifyGap   = 5 * time.Second
	identifyCost  = 2 * time.Minute
	identifyBurst = 10
	// identifyReserve is left of Discord's own count, for a gateway that lost its notes.
	identifyReserve = 20

	identifyNote = "identify"
)

// identifies is on disk, because a crash loop is what would send too many.
type identifies struct {
	Latest time.Time `json:"latest"`
	// Paid is when the cost of all so far will have passed.
	Paid time.Time `json:"paid"`
}

// awaitIdentify returns the gateway's URL once a new session may begin.
func (r *receiver) awaitIdentify(ctx context.Context) (url string, _ error) {
	notes, err := r.sink.Notes(ctx, identifyNote)
	if err == nil && len(notes) > 0 {
		err = json.Unmarshal([]byte(notes[0]), &r.identifies)
	}
	if err != nil {
		return "", err
	}
	var gateway discordgo.GatewayBotResponse
	if err := r.call(ctx, http.MethodGet, discordgo.EndpointGatewayBot, nil, &gateway); err != nil {
		return "", err
	}
	wait := max(time.Until(r.identifies.Latest.Add(identifyGap)), time.Until(r.identifies.Paid.Add(-(identifyBurst-1)*identifyCost)))
	if limit := gateway.SessionStartLimit; limit.Total > 0 && limit.Remaining <= identifyReserve {
		wait = max(wait, time.Duration(limit.ResetAfter)*time.Millisecond)
	}
	if wait > identifyGap {
		r.sink.Report(ctx, fmt.Errorf("it has logged in so often that it waits until %s, to keep Discord from resetting its token", time.Now().Add(wait).Format(time.DateTime)))
	}
	return gateway.URL, backoff.Sleep(ctx, wait)
}

// countIdentify records an IDENTIFY before it is sent.
func (r *receiver) countIdentify(ctx context.Context) error {
	now := time.Now()
	note, err := json.Marshal(identifies{Latest: now, Paid: now.Add(max(0, r.identifies.Paid.Sub(now)) + identifyCost)})
	if err != nil {
		return err
	}
	return r.sink.Note(ctx, identifyNote, string(note))
}
