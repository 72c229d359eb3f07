// Package completion completes a command line from its kong model. Each shell's script
// only passes the line to the program, and shows what comes back.
package completion

import (
	"embed"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

//go:embed scripts
var scripts embed.FS

// Script returns what teaches bash, zsh or fish to call `gateway complete-line`.
func Script(shell string) ([]byte, error) { return scripts.ReadFile("scripts/gateway." + shell) }

// Candidate is a word that may stand at the end of a line.
type Candidate struct{ Word, Help string }

// Complete returns the candidates for the last word of a line that starts with the
// program's name. With none, the shell offers files.
func Complete(root *kong.Node, line string) []Candidate {
	words := strings.Fields(line)
	if len(words) < 2 || strings.HasSuffix(line, " ") {
		words = append(words, "")
	}
	at, last := position{node: root}, words[len(words)-1]
	for _, word := range words[min(1, len(words)-1) : len(words)-1] {
		at.pass(word)
	}
	return slices.DeleteFunc(at.candidates(last), func(c Candidate) bool { return !strings.HasPrefix(c.Word, last) })
}

// position is where the words so far have led.
type position struct {
	node      *kong.Node
	arguments int
	// awaited is a flag whose value comes next.
	awaited *kong.Flag
}

func (p *position) pass(word string) {
	child := slices.IndexFunc(p.node.Children, func(n *kong.Node) bool { return n.Name == word })
	switch flag := p.flag(word); {
	case p.awaited != nil:
		p.awaited = nil
	case flag != nil && !flag.IsBool():
		p.awaited = flag
	case child >= 0:
		p.node = p.node.Children[child]
	case !strings.HasPrefix(word, "-"):
		p.arguments++
	}
}

func (p *position) flags() []*kong.Flag {
	node := p.node
	if node.DefaultCmd != nil {
		node = node.DefaultCmd
	}
	return slices.Concat(node.AllFlags(true)...)
}

func (p *position) flag(word string) *kong.Flag {
	for _, flag := range p.flags() {
		if "--"+flag.Name == word {
			return flag
		}
	}
	return nil
}

func (p *position) candidates(last string) (all []Candidate) {
	name, _, joined := strings.Cut(last, "=")
	switch flag := p.flag(name); {
	case p.awaited != nil:
		return values(p.awaited.Value, "")
	case joined && flag != nil:
		return values(flag.Value, name+"=")
	case strings.HasPrefix(last, "-"), p.node.Leaf() && p.arguments >= len(p.node.Positional):
		for _, flag := range p.flags() {
			all = append(all, Candidate{"--" + flag.Name, flag.Help})
		}
	case p.node.Leaf():
		return values(p.node.Positional[p.arguments], "")
	default:
		for _, child := range p.node.Children {
			if !child.Hidden {
				all = append(all, Candidate{child.Name, child.Help})
			}
		}
	}
	return all
}

func values(of *kong.Value, prefix string) (all []Candidate) {
	for _, value := range of.EnumSlice() {
		if value != "" {
			all = append(all, Candidate{Word: prefix + value})
		}
	}
	return all
}
