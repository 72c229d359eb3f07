package main

import (
	"maps"
	"os"
	"slices"
	"strings"

	"goalpost/dispatch/teams"
	"goalpost/internal/config"
	"goalpost/internal/eval"
	"goalpost/internal/i18n"
)

func (e evaluation) matrixTrials(bench eval.Bench, cases []eval.Case) ([]eval.Trial, error) {
	known := slices.Sorted(maps.Keys(e.settings.Models))
	var models []string
	for _, name := range e.Model {
		if name = strings.ToLower(name); !slices.Contains(known, name) {
			return nil, i18n.Error(i18n.EvalUnknownModel, name, e.language().List(known))
		}
		models = append(models, name)
	}
	if models == nil { // one that only transcribes can play no role
		models = slices.DeleteFunc(known, func(name string) bool {
			return name == e.settings.Attachments.TranscriptionModel && name != e.settings.Agents[string(bench.AgentID)].Model
		})
	}
	trials, caveats := bench.MatrixTrials(cases, slices.Compact(slices.Sorted(slices.Values(models))))
	for _, caveat := range caveats {
		e.warn(caveat)
	}
	return trials, nil
}

// saveMatrix reads the file only now, since another run may have added to it meanwhile.
func (e evaluation) saveMatrix(measured []eval.Cell) error {
	file, err := config.LoadWholeMatrix(e.home)
	if err != nil {
		return err
	}
	earlier := eval.Matrix{MDE: file.MDE}
	for _, c := range file.Cells {
		seat := eval.Seat{Role: teams.Role(strings.ToLower(c.Role)), Model: c.Model}
		earlier.Cells = append(earlier.Cells, eval.Cell{Seat: seat, ModelID: c.ModelID, Score: c.Score, Resolved: c.Resolved})
	}
	merged := earlier.With(measured)
	file = config.Matrix{MDE: merged.MDE}
	for _, c := range merged.Cells {
		file.Cells = append(file.Cells, config.Cell{Role: string(c.Role), Model: c.Model, ModelID: c.ModelID, Score: c.Score, Resolved: c.Resolved})
	}
	if err := os.MkdirAll(e.home, 0o700); err != nil {
		return err
	}
	if err := file.Save(e.home); err != nil {
		return err
	}
	e.say(i18n.EvalSaved, config.MatrixPath(e.home))
	return nil
}
