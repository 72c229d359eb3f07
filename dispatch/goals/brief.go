package goals

import (
	"slices"
	"strings"

	"goalpost/goal"
	"goalpost/internal/i18n"
	"goalpost/internal/llm"
	"goalpost/internal/text"
)

// maxPrevious bounds the previous submission in a brief, in characters.
const maxPrevious = 24_000

// contractBlocks returns what every prompt about a goal starts with.
func (r *record) contractBlocks(gone string) []llm.Block {
	return []llm.Block{
		{Name: "goal", Text: r.Contract.Objective},
		{Name: "criteria", Text: r.Contract.Checklist()},
		{Name: "outcome_checks", Text: r.Contract.Conditions()},
		{Name: "context", Text: r.Context + gone},
	}
}

// notesBlock holds the notes that pass a test. A round starts afresh, so it is given
// the earlier ones again.
func (r *record) notesBlock(lang i18n.Language, given func(goal.Note) bool) llm.Block {
	var notes []string
	for _, note := range r.Notes {
		switch {
		case !given(note):
		case note.Question != "":
			notes = append(notes, lang.Text(i18n.StateAsked, note.Question)+"\n"+note.By+": "+note.Text)
		default:
			notes = append(notes, note.By+": "+note.Text)
		}
	}
	return llm.Block{Name: "notes_from_people", Text: strings.Join(notes, "\n\n")}
}

func (r *record) givenNotes(lang i18n.Language) llm.Block {
	return r.notesBlock(lang, func(n goal.Note) bool { return n.Round > 0 })
}

func (j *job) planBrief(gone string) string {
	return llm.Blocks(j.Language, append(j.g.contractBlocks(gone),
		j.g.notesBlock(j.Language, func(goal.Note) bool { return true }),
		llm.Block{Name: "your_last_plan", Text: j.g.Plan.Text},
		llm.Block{Name: "changes_asked_for", Text: strings.Join(j.g.Plan.Requests, "\n\n")},
	)...)
}

// brief is all that the worker is told about a round.
func (j *job) brief(gone string) string {
	return j.Language.Text(i18n.WorkerBrief, j.g.Round, j.g.RoundCap) + "\n\n" + llm.Blocks(j.Language, append(j.briefBlocks(gone), j.g.givenNotes(j.Language))...)
}

func (j *job) briefBlocks(gone string) []llm.Block {
	g, feedback := &j.g, j.g.Feedback()
	var plan string
	if g.Plan.Round == g.Round {
		plan = g.Plan.Text
	}
	return append(g.contractBlocks(gone),
		llm.Block{Name: "execution_plan", Text: plan},
		llm.Block{Name: "results_of_sub_goals", Text: j.results},
		llm.Block{Name: "earlier_feedback", Text: strings.Join(feedback[:max(0, len(feedback)-1)], "\n\n")},
		llm.Block{Name: "previous_submission", Text: text.Clip(g.Work.Submission, maxPrevious)},
		llm.Block{Name: "feedback", Text: g.LastFeedback()},
		llm.Block{Name: "state", Text: j.state()},
	)
}

// streakAdvice grows firmer with the run of identical calls.
var streakAdvice = []struct {
	from   int
	advice i18n.Phrase
}{{8, i18n.StreakStop}, {5, i18n.StreakChange}, {3, i18n.StreakReread}}

// state is where the goal stands, and the advice that follows from that. None of it binds.
func (j *job) state() string {
	g := &j.g
	var lines []string
	add := func(phrase i18n.Phrase, args ...any) { lines = append(lines, j.Language.Text(phrase, args...)) }
	add(i18n.StateRound, g.Round, g.RoundCap)
	if j.results != "" {
		add(i18n.StateSubGoals)
	}
	if j.s.keepsLedger() {
		for _, c := range g.Contract.Criteria {
			add(i18n.StateCriterion, c.ID, j.Language.Text(rulingOn(g.Goal, c.ID).words), j.claimOn(g.Goal, c.ID))
		}
		if g.InvalidReports > 0 {
			add(i18n.StateInvalidReports, g.InvalidReports)
		}
	}
	if files := g.Shipping.Latest.paths(); len(files) > 0 {
		add(i18n.StateFiles, files)
	}
	for _, level := range streakAdvice {
		if j.s.StreakAdvice && g.Work.Streak >= level.from {
			add(i18n.StateStreak, g.Work.StreakTool, g.Work.Streak, j.Language.Text(level.advice))
			break
		}
	}
	if g.Work.Obstacle != "" {
		add(i18n.StateObstacle, g.Work.Obstacle)
	}
	if g.Work.EarlyStop() != "" {
		add(i18n.StateEarlyStop)
	}
	if j.s.Forecast && g.Outlook.Round == g.Round {
		lines = slices.Concat(lines, j.advice(g.Outlook.Prediction))
	}
	if g.Work.Memo != "" {
		add(i18n.StateMemo, g.Work.Memo)
	}
	return strings.Join(lines, "\n")
}
