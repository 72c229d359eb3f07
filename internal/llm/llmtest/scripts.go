package llmtest

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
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

// Use calls a tool.
func Use(tool, arguments string) Script { return Always(Answer{Calls: []Call{{tool, arguments}}}) }

// File calls the file tool.
func File(op, path, content string) Script {
	return Use("file", marshal(object{"op": op, "path": path, "content": content}))
}

// Overwrite writes a file, whether or not it is there.
func Overwrite(path, content string) Script {
	return Use("file", marshal(object{"op": "write", "path": path, "content": content, "overwrite": true}))
}

// SendFile calls send_file.
func SendFile(path string) Script {
	return Use("send_file", marshal(object{"path": path, "reason": "it was asked for"}))
}

// Roles has a script for each kind of request. The evaluator's may be left
// out, and then passes everything on to the panel. So may the preview's.
type Roles struct{ Agent, Evaluator, Panel, Preview, Split Script }

// Script returns the script that plays them all.
func (roles Roles) Script() Script {
	return func(r Request) Answer {
		switch {
		case r.Kind() == Agent:
			return roles.Agent(r)
		case r.Kind() == Split:
			return roles.Split(r)
		case r.Kind() == Panel:
			return roles.Panel(r)
		case r.Kind() == Preview && roles.Preview != nil:
			return roles.Preview(r)
		case r.Kind() == Preview:
			return Answer{Text: `{"steps":["It tries again."]}`}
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
		verdict := object{}
		for name := range r.asked().Properties {
			if verdict[name] = finding(name); name == "criteria" {
				verdict[name] = criteria
			}
		}
		return Answer{Text: marshal(verdict)}
	}
}

func marshal(o object) string {
	encoded, _ := json.Marshal(o)
	return string(encoded)
}

// Then calls a tool when it is first asked, and answers with the result.
func Then(call Script) Script {
	return func(r Request) Answer {
		if r.Last().Role == "tool" {
			return Answer{Text: "got: " + r.Last().Content}
		}
		return call(r)
	}
}

// Ask calls an agent's ask_ tool.
func Ask(agent, message string) Script { return Use("ask_"+agent, marshal(object{"message": message})) }

// Plan calls the plan tool. Each task is an agent, a space and a message.
func Plan(tasks ...string) Script {
	var all []object
	for _, task := range tasks {
		to, message, _ := strings.Cut(task, " ")
		all = append(all, object{"to": to, "message": message})
	}
	return Use("plan", marshal(object{"tasks": all}))
}

// Offers reports whether the request offers a tool.
func (r Request) Offers(tool string) bool {
	return slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Function.Name == tool })
}

// Block returns the text of the named block in the request's first message from a user, or "".
func (r Request) Block(name string) string {
	first := r.Messages[slices.IndexFunc(r.Messages, func(m Message) bool { return m.Role == "user" })]
	if m := regexp.MustCompile(`(?s)<` + name + `-\w+>\n(.*?)\n</` + name + `-`).FindStringSubmatch(first.Content); m != nil {
		return m[1]
	}
	return ""
}
