// Package peak measures how fast the processor does bitwise operations on 256 bits.
package peak

// Operations is the number of independent AVX2 operations in a round of [Spin].
const Operations = 12

// Spin runs so many rounds. It needs AVX2, and is nil on other architectures.
var Spin func(rounds int)
