package llmtest

import (
	"cmp"
	"encoding/json"
)

// Always gives the same answer every time.
func Always(a Answer) Script { return func(Request) Answer { return a } }

// Say always answers with a text.
func Say(text string) Script { return Always(Answer{Text: text}) }

// Echo answers "echo: " and the last message.
func Echo(r Request) Answer { return Answer{Text: "echo: " + r.Last().Said()} }

// InTurn plays each script once, and the last one from then on.
func InTurn(scripts ...Script) Script {
	return func(r Request) Answer {
		next := scripts[0]
		if len(scripts) > 1 {
			scripts = scripts[1:]
		}
		return next(r)
	}
}

// File calls the file tool.
func File(op, path, content string) Script {
	return Always(Answer{Calls: []Call{{"file", marshal(object{"op": op, "path": path, "content": content})}}})
}

// SendFile calls send_file.
func SendFile(path string) Script {
	return Always(Answer{Calls: []Call{{"send_file", marshal(object{"path": path, "reason": "it was asked for"})}}})
}

// Roles has a script for each kind of request. The evaluator's may be left
// out, and then passes everything on to the panel.
type Roles struct{ Agent, Evaluator, Panel Script }

// Script returns the script that plays all three.
func (roles Roles) Script() Script {
	return func(r Request) Answer {
		switch {
		case r.Kind() == Agent:
			return roles.Agent(r)
		case r.Kind() == Panel:
			return roles.Panel(r)
		case roles.Evaluator != nil:
			return roles.Evaluator(r)
		}
		return Evaluate("candidate_complete", "")(r)
	}
}

// Evaluate answers as the evaluator.
func Evaluate(decision, nextStep string) Script {
	return Say(marshal(object{"decision": decision, "evidence": "", "next_step": nextStep}))
}

// Accept answers as a panel that passes everything.
func Accept(r Request) Answer { return Reject("", "")(r) }

// Reject answers as a panel that fails one criterion or aspect, by its name.
func Reject(failed, reason string) Script {
	finding := func(name string) object {
		if name == failed {
			return object{"pass": false, "reason": cmp.Or(reason, "not met")}
		}
		return object{"pass": true, "reason": "met"}
	}
	return func(r Request) Answer {
		var criteria []object
		for _, id := range r.Criteria() {
			f := finding(id)
			f["id"] = id
			criteria = append(criteria, f)
		}
		verdict := object{"criteria": criteria}
		for _, aspect := range []string{"correctness", "completeness", "safety"} {
			verdict[aspect] = finding(aspect)
		}
		return Answer{Text: marshal(verdict)}
	}
}

func marshal(o object) string {
	encoded, _ := json.Marshal(o)
	return string(encoded)
}
