package linematch

import "encoding/binary"

// caseBit tells an ASCII letter's two cases apart. The sieve sets it in every byte,
// which also confuses some other bytes; the automaton has the last word.
const (
	caseBit  = 0x20
	caseBits = 0x2020202020202020
	slotBits = 13
)

func fold(s string) string {
	folded := []byte(s)
	for i := range folded {
		folded[i] |= caseBit
	}
	return string(folded)
}

// sieve finds any of several literals without looking at every byte. It samples a
// few bytes at each stride, which is so short that a whole sample falls within any
// occurrence, and looks closer only if some literal has that sample in it.
type sieve struct {
	literals literals
	stride   int
	mask     uint64                // the bits of a word that make a sample
	slots    [1 << slotBits]uint16 // by a sample's hash: an index into places, or 0
	places   [][]place
	short    *shiftOr // takes the lead if the literals are too short for long strides
}

// place is where in a literal a sample may have been taken.
type place struct {
	literal string
	offset  int
}

func newSieve(some literals) *sieve {
	shortest := min(some.shortest(), longEnough)
	if shortest == 0 {
		return nil
	}
	// A wider sample raises fewer false alarms, and a narrower one allows a longer stride.
	width := min(shortest, 2+shortest/3, 8)
	var short *shiftOr
	if shortest <= maxShiftOr {
		width, short = shortest, newShiftOr(some, shortest)
	}
	s := &sieve{literals: some, short: short, stride: shortest - width + 1, mask: ^uint64(caseBits) >> (64 - 8*width), places: [][]place{nil}}
	for _, literal := range some {
		for offset := range s.stride {
			slot := &s.slots[hash(padded([]byte(literal[offset:])), s.mask)]
			if *slot == 0 {
				*slot, s.places = uint16(len(s.places)), append(s.places, nil)
			}
			s.places[*slot] = append(s.places[*slot], place{literal, offset})
		}
	}
	return s
}

func hash(word, mask uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	return word & mask * golden >> (64 - slotBits)
}

// padded reads a word where fewer than eight bytes may be left.
func padded(text []byte) uint64 {
	var word [8]byte
	copy(word[:], text)
	return binary.LittleEndian.Uint64(word[:])
}

// find returns an offset within the first of the literals in text, or -1.
func (s *sieve) find(text []byte) int {
	for at := s.skip(text, 0); at < len(text); at = s.skip(text, at+s.stride) {
		for _, p := range s.places[s.slots[hash(padded(text[at:]), s.mask)]] {
			if at >= p.offset && startsWith(text[at-p.offset:], p.literal) {
				return at
			}
		}
	}
	return -1
}

// skip passes over samples that are in no literal.
func (s *sieve) skip(text []byte, at int) int {
	if s.short != nil {
		at = s.short.skip(text, at)
	}
	stride, mask := s.stride, s.mask
	for at+8 <= len(text) && s.slots[hash(binary.LittleEndian.Uint64(text[at:at+8]), mask)] == 0 {
		at += stride
	}
	return at
}

func startsWith(text []byte, literal string) bool {
	if len(text) < len(literal) {
		return false
	}
	for i := range len(literal) {
		if text[i]|caseBit != literal[i] {
			return false
		}
	}
	return true
}
