package linematch

import (
	"regexp/syntax"
	"slices"
	"unicode"
)

const (
	// maxLiterals bounds a set. Classes and letter case multiply its members.
	maxLiterals = 256
	// maxClass is the largest character class that is worth spelling out.
	maxClass = 4
	// longEnough is the length past which a literal makes the sieve no faster.
	longEnough = 32
)

// literals is a set of folded strings. Nil means that none is known.
type literals []string

// shortest is the length of the shortest member, which is what a set is worth.
func (l literals) shortest() int {
	if l == nil {
		return 0
	}
	return len(slices.MinFunc(l, func(a, b string) int { return len(a) - len(b) }))
}

// then returns each of l followed by each of next.
func (l literals) then(next literals) (joined literals) {
	if len(l)*len(next) > maxLiterals {
		return nil
	}
	for _, a := range l {
		for _, b := range next {
			joined = append(joined, a+b)
		}
	}
	return joined
}

// required returns literals, one of which is in every match of re.
func required(re *syntax.Regexp) literals {
	some, _ := analyse(re)
	return some
}

// analyse is required, and also says whether every match is just one of the literals.
func analyse(re *syntax.Regexp) (some literals, whole bool) {
	switch re.Op {
	case syntax.OpLiteral:
		return sequence(len(re.Rune), func(i int) (literals, bool) {
			return spellings(re.Rune[i], re.Flags&syntax.FoldCase != 0), true
		})
	case syntax.OpConcat:
		return sequence(len(re.Sub), func(i int) (literals, bool) { return analyse(re.Sub[i]) })
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			for r := bounds[0]; r <= bounds[1]; r++ {
				if some = append(some, fold(string(r))); len(some) > maxClass {
					return nil, false
				}
			}
		}
		return distinct(some), some != nil
	case syntax.OpAlternate:
		whole = true
		for _, sub := range re.Sub {
			more, all := analyse(sub)
			if some, whole = append(some, more...), whole && all; more == nil || len(some) > maxLiterals {
				return nil, false
			}
		}
		return distinct(some), whole
	case syntax.OpCapture:
		return analyse(re.Sub[0])
	case syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpPlus || re.Min > 0 {
			return required(re.Sub[0]), false
		}
	case syntax.OpEmptyMatch:
		return literals{""}, true
	default:
	}
	return nil, false
}

// sequence analyses n parts that follow one another. It keeps the best run of whole ones.
func sequence(n int, part func(int) (literals, bool)) (best literals, whole bool) {
	run, whole := literals{""}, true
	for i := range n {
		some, all := part(i)
		if joined := run.then(some); all && joined != nil && run.shortest() < longEnough {
			run = joined
		} else {
			run, whole = some, false
		}
		if run.shortest() > best.shortest() {
			best = run
		}
		if !all {
			run = literals{""}
		}
	}
	if whole {
		return run, true
	}
	return best, false
}

// spellings returns the ways to write r. Folding leaves several: (?i)k matches the Kelvin sign.
func spellings(r rune, anyCase bool) literals {
	all := literals{fold(string(r))}
	for other := unicode.SimpleFold(r); anyCase && other != r; other = unicode.SimpleFold(other) {
		all = append(all, fold(string(other)))
	}
	return distinct(all)
}

func distinct(l literals) literals {
	slices.Sort(l)
	return slices.Compact(l)
}
