package llm

import (
	"context"
	"errors"
	"slices"

	"goalpost/internal/i18n"
	"goalpost/internal/media"
)

// Fallback asks a second model when the first has failed for good.
type Fallback struct {
	Primary, Second Model
	// PrimaryName and SecondName are their names under [models].
	PrimaryName, SecondName string
	// Carries is what the second's wire carries. It is told, in Language, of other files.
	Carries  []media.Type
	Language i18n.Language
}

// Complete implements [Model]. The usage is that of both models.
func (f Fallback) Complete(ctx context.Context, req Request) (Reply, error) {
	first, err := f.Primary.Complete(ctx, req)
	cause, curable := curableFailure(err)
	if !curable || ctx.Err() != nil {
		return first, err
	}
	req.Messages = f.carried(req.Messages)
	reply, err := f.Second.Complete(ctx, req)
	reply.Usage = reply.Usage.Plus(first.Usage)
	if err == nil {
		reply.Substitute = &Substitute{Failed: f.PrimaryName, Answered: f.SecondName, Cause: *cause}
	} else if second, failed := curableFailure(err); failed {
		err = &bothFailed{cause, second, f.SecondName}
	}
	return reply, err
}

// curableFailure leaves out an overflow, which the caller cures with a shorter prompt.
func curableFailure(err error) (*Failure, bool) {
	failure, ok := errors.AsType[*Failure](err)
	return failure, ok && failure.Kind != Overflow
}

// carried returns the messages with a note in place of each file that the second cannot be sent.
func (f Fallback) carried(messages []Message) []Message {
	messages = slices.Clone(messages)
	for i, m := range messages {
		messages[i].Media = nil
		for _, file := range m.Media {
			if slices.Contains(f.Carries, file.Type) {
				messages[i].Media = append(messages[i].Media, file)
			} else {
				messages[i].Text += "\n\n" + f.Language.Text(i18n.ModelCannotBeShown, file.Name, file.Type.Label())
			}
		}
	}
	return messages
}

// bothFailed is classified as the primary's failure, and explains the second's too.
type bothFailed struct {
	primary, second *Failure
	secondName      string
}

func (b *bothFailed) Error() string { return b.Explain(i18n.English) }
func (b *bothFailed) Unwrap() error { return b.primary }

func (b *bothFailed) Explain(l i18n.Language) string {
	return l.Text(i18n.ModelFallbackFailed, b.primary.Explain(l), b.secondName, b.second.Explain(l))
}
