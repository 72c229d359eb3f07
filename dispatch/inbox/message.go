package inbox

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"goalpost/agents"
	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/blackboard"
	"goalpost/dispatch/command"
	"goalpost/dispatch/goals"
	"goalpost/dispatch/outbox"
	"goalpost/dispatch/quotes"
	"goalpost/dispatch/schedules"
	"goalpost/dispatch/turns"
	"goalpost/dispatch/waves"
	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

// message is one message on its way in.
type message struct {
	*Inbox
	channels.Event
	tx      *store.Tx
	actor   access.Actor
	command command.Command
	limits  channels.Capabilities
	// chosen, if set, takes the place of the conversation's agent.
	chosen agents.ID
}

func (in *Inbox) message(tx *store.Tx, event channels.Event, actor access.Actor) {
	m := message{Inbox: in, Event: event, tx: tx, actor: actor, command: command.Parse(event.Text), limits: in.Capabilities[event.Where.Channel]}
	m.Quote = quotes.Fill(tx, m.Where, m.Quote)
	forUs := m.Addressed || m.limits.BareQuotes && m.Quote != nil && m.Quote.Ours || m.command.Kind != command.Chat && m.command.Kind != command.Unknown
	if m.limits.BareQuotes && actor.Role != access.Stranger && (forUs || len(m.Attachments) > 0) {
		quotes.Keep(tx, m.Where, m.Message, channels.Quote{Author: m.From.Name, Text: text.Clip(m.Text, maxQuote), Attachments: m.Attachments})
	}
	switch {
	case !forUs && m.Album.ID != "" && actor.Role != access.Stranger:
		turns.Gather(tx, m.Where, m.Album, m.request(""), false)
	case !forUs:
		// Group talk, or another bot's command.
	case actor.Role == access.Stranger:
		in.Door.Knock(tx, m.From, m.Where)
	case m.floods():
		if m.stops() {
			m.carryOut()
		}
	case utf8.RuneCountInString(m.Text) > MaxText:
		outbox.Say(tx, m.Where, in.say(i18n.MessageTooLong, MaxText))
	default:
		if answer, heard := m.answer(); heard {
			m.reply(answer)
		}
	}
}

// answer returns what to say at once, which may be nothing. A message is not heard where a
// person has taken a goal over.
func (m *message) answer() (_ channels.Message, heard bool) {
	if m.command.Kind != command.Chat {
		return m.carryOut(), true
	}
	if answer, edits := m.Turns.Delegation.Claim(m.tx, m.Where, m.actor, m.Quote, m.command.Text); edits {
		return channels.Message{Text: answer}, true
	}
	if steering, claimed := m.Goals.Claim(m.tx, m.Where, m.actor, m.Quote); claimed {
		return m.steer(steering), steering != goals.Steering{}
	}
	return channels.Message{Text: m.ask(m.request(m.command.Text))}, true
}

func (m *message) reply(answer channels.Message) {
	if answer.Text = channels.Paragraphs(m.warnings(), answer.Text); answer.Text != "" {
		outbox.Post(m.tx, m.Where, answer)
	}
}

func (m *message) warnings() channels.Markdown {
	var warnings []channels.Markdown
	kind := m.command.Kind
	if kind != command.Chat && kind != command.Compact { // whose turns run into the fault, and report it
		warnings = append(warnings, m.Caveat)
	}
	if m.Unreadable {
		warnings = append(warnings, m.say(i18n.Unreadable))
	}
	if len(m.Attachments) > 0 && !slices.Contains([]command.Kind{command.Chat, command.New, command.GoalCreate, command.GoalSteer}, kind) {
		warnings = append(warnings, m.say(i18n.FilesIgnored))
	}
	return channels.Paragraphs(warnings...)
}

// carryOut returns what to answer at once, which may be nothing.
func (m *message) carryOut() (answer channels.Message) {
	tx, where, actor, c := m.tx, m.Where, m.actor, m.command
	switch c.Kind {
	case command.Chat: // which is no command
	case command.New:
		if turns.Arrange(tx, where, turns.Order{Verb: command.Begin}); !goals.Silenced(tx, where) {
			answer.Text = cmp.Or(m.ask(m.request(c.Text)), m.held())
		} else if c.Text != "" || len(m.Attachments) > 0 {
			answer.Text = m.say(i18n.GoalSilences)
		}
	case command.Sessions:
		if c.Session.Verb == command.Delete && where.Group && actor.Role != access.Owner {
			answer.Text = m.say(i18n.SessionNotYours)
		} else {
			turns.Arrange(tx, where, turns.Order{Session: c.Session, Agent: m.Router.Pick(tx, where)})
			answer.Text = m.held()
		}
	case command.SessionsUsage:
		answer.Text = m.say(i18n.SessionsUsage)
	case command.Compact:
		answer.Text = m.enqueue(turns.Request{Agent: m.Router.Pick(tx, where), From: m.From, Text: c.Text, Compact: true})
	case command.Usage:
		answer.Text = m.Turns.Usage(tx, where, m.Router.Pick(tx, where))
	case command.Stop:
		answer.Text = m.stop()
	case command.Agent:
		answer.Text = m.Router.Command(tx, where, actor, agents.ID(c.Text))
	case command.AgentStart, command.AgentStop:
		answer.Text = m.say(i18n.AgentSwitchNotYours)
		if actor.Role == access.Owner {
			said, err := m.Router.Switch(tx, c.Text, c.Kind == command.AgentStart, actor.Name)
			if answer.Text = channels.Escape(said); err != nil {
				answer.Text = m.say(i18n.Warning, m.Language.Explain(err))
			}
		}
	case command.Blackboard:
		viewer := blackboard.Viewer{Language: m.Language, Agents: m.Router.Agents, Where: where, Scope: turns.Scope(where), Tidies: !where.Group || actor.Role == access.Owner}
		viewer.Sees = m.Router.Reaches(tx, where, actor.Role)
		answer.Text = viewer.Command(tx, c.Board)
	case command.BlackboardUsage:
		answer.Text = m.say(i18n.BlackboardUsage)
	case command.Schedules:
		answer.Text = m.Schedules.Command(tx, schedules.Author{Person: m.From, Where: where, Space: m.Space}, c.Schedule)
	case command.SchedulesUsage:
		if answer.Text = m.say(i18n.ScheduleUsage); c.Schedule.Fault != nil {
			answer.Text = channels.Paragraphs(m.say(i18n.ScheduleRefused, m.Language.Explain(c.Schedule.Fault)), answer.Text)
		}
	case command.Proactive:
		if answer.Text = m.say(i18n.ProactiveNotYours); actor.Role == access.Owner {
			answer.Text = m.Schedules.Proactive.Command(tx, where, m.Router.Pick(tx, where), c.Schedule.Verb)
		}
	case command.Help:
		if answer.Text = m.say(i18n.Help, m.limits.HelpCommand()); m.limits.WordCommands {
			answer.Text = channels.Paragraphs(answer.Text, m.say(i18n.HelpWords))
		}
	case command.Unknown:
		answer.Text = m.say(i18n.UnknownCommand, c.Text, m.limits.HelpCommand())
	case command.Invalid:
		answer.Text = channels.Lines(m.say(c.Problem), m.say(i18n.GoalUsageHint))
	case command.GoalUsage:
		answer.Text = m.say(i18n.GoalUsage)
	case command.GoalCreate:
		request := m.request("")
		if request.Goal, answer.Text = m.Goals.Draft(c, request.Agent); request.Goal != nil {
			if m.chosen == "" {
				request.Goal.Candidates = m.Router.Candidates(tx, where)
			}
			answer = m.send(request)
		}
	case command.GoalSteer:
		answer = m.steer(m.Goals.Steer(tx, where, actor, m.meant()))
	case command.GoalLog:
		answer.Text = m.Goals.Timeline(tx, where, actor, m.meant())
	case command.GoalChanges:
		answer.Text = m.Goals.Changes(tx, where, actor, m.meant())
	case command.GoalUndo:
		answer.Text = m.Goals.Undo(tx, where, actor, m.meant())
	case command.GoalStatus:
		answer = m.Goals.Status(tx, where, actor, m.meant())
	case command.GoalStop:
		answer.Text = m.Goals.StopOne(tx, where, actor, m.meant())
	case command.GoalStopAll:
		var found int
		if found, answer.Text = m.Goals.StopAll(tx, where, actor, true); found == 0 {
			answer.Text = m.say(i18n.GoalsNone)
		}
	}
	return answer
}

// meant returns the goal that a command names, or whose board or card it replies to.
func (m *message) meant() goal.ID {
	quoted, _ := goals.Quoted(m.tx, m.Where, m.Quote)
	return cmp.Or(m.command.Goal, quoted)
}

func (m *message) steer(s goals.Steering) channels.Message {
	if s.Errand == nil {
		return channels.Message{Text: s.Refusal}
	}
	request := m.request(m.command.Text)
	if request.Agent, request.Goal = s.Agent, s.Errand; request.Quote != nil && request.Quote.Ours {
		request.Quote = nil // the worker knows its own goal
	}
	return m.send(request)
}

// send takes a request to a goal at once, unless it has files to download first.
func (m *message) send(request turns.Request) channels.Message {
	if len(request.Files()) > 0 {
		return channels.Message{Text: m.ask(request)}
	}
	return m.Goals.Take(m.tx, m.Where, request, nil)
}

// maxQuote bounds a quoted message, in characters.
const maxQuote = 8000

func (m *message) request(asked string) turns.Request {
	r := turns.Request{Agent: cmp.Or(m.chosen, m.Router.Pick(m.tx, m.Where)), From: m.From, Text: asked, Attachments: m.Attachments, Unreadable: m.Unreadable}
	if m.Quote == nil {
		return r
	}
	q := *m.Quote
	if q.Ours {
		for _, file := range q.Attachments { // which the agent has already
			q.Text = strings.TrimSpace(q.Text + "\n📎 " + file.Name)
		}
		q.Attachments = nil
	}
	q.Author, q.Text = m.visibleName(q.Author), text.Clip(m.Secrets.Hide(q.Text), maxQuote)
	r.Quote = &q
	return r
}

func (m *message) ask(request turns.Request) (refusal channels.Markdown) {
	switch {
	case m.Album.ID != "":
		if !turns.Gather(m.tx, m.Where, m.Album, request, true) {
			return m.say(i18n.TooManyWaiting, turns.MaxWaiting)
		}
	case request.Text != "" || len(request.Attachments) > 0 || request.Goal != nil || m.forwards():
		return m.enqueue(request)
	}
	return ""
}

// enqueue returns what to say if the request must wait long, or is refused.
func (m *message) enqueue(request turns.Request) channels.Markdown {
	if !turns.Ask(m.tx, m.Where, request) {
		return m.say(i18n.TooManyWaiting, turns.MaxWaiting)
	}
	return m.held()
}

func (m *message) held() channels.Markdown {
	if turns.Held(m.tx, m.Where) {
		return m.say(i18n.PermitHoldsBack)
	}
	return ""
}

// forwards reports whether a quote is all that the message has to say.
func (m *message) forwards() bool {
	return m.command.Kind == command.Chat && m.Quote != nil && !m.Quote.Root && !m.Unreadable
}

// stop ends all that is spending in a conversation. A goal that waits for a
// person is not, and stays.
func (m *message) stop() channels.Markdown {
	unanswered := turns.Stop(m.tx, m.Where.Conversation())
	tasks := m.Turns.Delegation.Cancel(m.tx, waves.OfConversation(m.Where)) + m.Schedules.Stop(m.tx, m.Where, m.actor)
	running, refusals := m.Goals.StopAll(m.tx, m.Where, m.actor, false)
	switch {
	case unanswered > 0:
		return channels.Paragraphs(m.say(i18n.StoppedReplies, unanswered), refusals)
	case tasks > 0:
		return channels.Paragraphs(m.say(i18n.StoppedTasks, tasks), refusals)
	case running == 0 && goals.Unfinished(m.tx, m.Where):
		return m.say(i18n.GoalsOnlyWait)
	case running == 0 && m.limits.WordCommands && m.Where.Group && m.Where.Thread == "":
		return m.say(i18n.NothingToStopOutsideThreads)
	case running == 0:
		return m.say(i18n.NothingToStop)
	}
	return refusals
}
