// Package ballast keeps the garbage collector from running every few replies, as it would
// with a live heap of a few MiB, taking a quarter of their CPU. Unlike a higher GOGC, it does
// not multiply a large heap.
package ballast

// Block is never touched, so it is not resident. That holds only for memory that the heap has
// not used before, so this package imports nothing, and is thereby initialised early.
var Block = make([]byte, 16<<20)
