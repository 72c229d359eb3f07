package inbox

import (
	"unicode/utf8"

	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/command"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/turns"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/store"
)

func (in *Inbox) message(tx *store.Tx, event channels.Event, actor access.Actor) {
	c := command.Parse(event.Text)
	switch {
	case !event.Addressed && (c.Kind == command.Chat || c.Kind == command.Unknown):
		// Group talk, or another bot's command.
	case actor.Role == access.Stranger:
		in.Door.Knock(tx, event.From, event.Where)
	case utf8.RuneCountInString(event.Text) > MaxText:
		outbox.Say(tx, event.Where, in.say(i18n.MessageTooLong, MaxText))
	default:
		if event.Attachment {
			outbox.Say(tx, event.Where, in.say(i18n.AttachmentIgnored))
		}
		answer := in.carryOut(tx, c, event, actor)
		if c.Kind != command.Chat { // whose turn runs into the fault, and reports it
			answer.Text = channels.Paragraphs(in.Caveat, answer.Text)
		}
		if answer.Text != "" {
			outbox.Post(tx, event.Where, answer)
		}
	}
}

// carryOut returns what to answer at once, which may be nothing.
func (in *Inbox) carryOut(tx *store.Tx, c command.Command, event channels.Event, actor access.Actor) (answer channels.Message) {
	where := event.Where
	switch c.Kind {
	case command.Chat:
		answer.Text = in.ask(tx, event, c.Text)
	case command.New:
		turns.Reset(tx, where)
		answer.Text = in.ask(tx, event, c.Text)
	case command.Stop:
		answer.Text = in.stop(tx, where, actor)
	case command.Help:
		answer.Text = in.say(i18n.Help)
	case command.Unknown:
		answer.Text = in.say(i18n.UnknownCommand, c.Text)
	case command.Invalid:
		answer.Text = channels.Paragraphs(in.say(c.Problem), in.say(i18n.GoalUsage))
	case command.GoalUsage:
		answer.Text = in.say(i18n.GoalUsage)
	case command.GoalCreate:
		answer.Text = in.Goals.Create(tx, where, actor.Person, goal.NewContract(c.Text, c.Criteria))
	case command.GoalStatus:
		answer = in.Goals.Status(tx, where, actor, c.Goal)
	case command.GoalStop:
		answer.Text = in.Goals.StopOne(tx, where, actor, c.Goal)
	case command.GoalStopAll:
		var found int
		if found, answer.Text = in.Goals.StopAll(tx, where, actor, true); found == 0 {
			answer.Text = in.say(i18n.GoalsNone)
		}
	}
	return answer
}

func (in *Inbox) ask(tx *store.Tx, event channels.Event, text string) (refusal channels.Markdown) {
	if text == "" {
		return ""
	}
	if event.Attachment {
		text += "\n\n" + in.Language.Text(i18n.AgentAttachment)
	}
	if !turns.Ask(tx, event.Where, text) {
		return in.say(i18n.TooManyWaiting, turns.MaxWaiting)
	}
	return ""
}

// stop ends all that is spending in a conversation. A goal that waits for a
// person is not, and stays.
func (in *Inbox) stop(tx *store.Tx, where channels.Address, actor access.Actor) channels.Markdown {
	unanswered := turns.Stop(tx, where.Conversation())
	running, refusals := in.Goals.StopAll(tx, where, actor, false)
	switch {
	case unanswered > 0:
		return channels.Paragraphs(in.say(i18n.StoppedReplies, unanswered), refusals)
	case running == 0:
		return in.say(i18n.NothingToStop)
	}
	return refusals
}
