package linematch

// maxShiftOr leaves room in a word for the verdicts on four bytes.
const maxShiftOr = 5

// shiftOr looks for the first bytes of literals with the shift-or algorithm, four bytes
// at a step. Byte k of its state has a bit for each literal, or for every eighth, which
// is clear while the last k+1 bytes of the text are how that literal begins.
type shiftOr struct {
	width int
	// misfits has the bits that a byte sets, shifted by how many bytes of the step follow it.
	misfits [4][256]uint64
}

func newShiftOr(some literals, width int) *shiftOr {
	var fits [256]uint64
	for i, literal := range some {
		for k := range width {
			fits[literal[k]] |= 1 << (8*k + i%8)
		}
	}
	s := &shiftOr{width: width}
	for following := range s.misfits {
		for b := range fits {
			s.misfits[following][b] = (1<<(8*width) - 1) &^ fits[b|caseBit] << (8 * following)
		}
	}
	return s
}

// skip returns an offset before which, from start on, no literal begins.
func (s *shiftOr) skip(text []byte, start int) int {
	verdicts := uint64(0xffffffff) << (8 * (s.width - 1))
	state := ^uint64(0)
	at := start
	for ; at+4 <= len(text); at += 4 {
		b := text[at : at+4 : at+4]
		state = state<<32 | (s.misfits[3][b[0]] | s.misfits[2][b[1]] | s.misfits[1][b[2]] | s.misfits[0][b[3]])
		if state&verdicts != verdicts {
			break
		}
	}
	return max(start, at-s.width+1)
}
