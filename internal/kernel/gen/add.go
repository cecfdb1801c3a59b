package main

import "fmt"

// The registers of the routine that adds planes to a counter.
const (
	counter, width, tile, list, listed = r0, r1, r2, r3, r4
	cursor, remaining                  = r5, r6
)

const (
	blockDigits = 6 // the main loop takes 2^6 planes
	heldDigits  = 2 // these digits change so often that they stay in registers
)

// A pair stands for two bits x and y of one weight, held as x and x xor y. In
// this form two full adders take 8 operations instead of 10 (Demenkov,
// Kojevnikov, Kulikov and Yaroslavtsev, 2010).
type pair struct{ first, differ vector }

// An adder reduces a block of planes to one carry.
type adder struct {
	*machine
	held []vector // the lowest digits of the counter
	next int      // the position in the list
}

func (a *adder) hold(digits int) {
	for digit := range digits {
		a.held = append(a.held, a.load(memory{counter, digit}))
	}
}

func (a *adder) putBack() {
	for digit, v := range a.held {
		a.store(memory{counter, digit}, v)
	}
	a.held = nil
}

// update runs change on a digit of the counter.
func (a *adder) update(digit int, change func(z vector)) {
	if digit < len(a.held) {
		change(a.held[digit])
		return
	}
	z := a.load(memory{counter, digit})
	change(z)
	a.store(memory{counter, digit}, z)
}

func (a *adder) nextPlane() string {
	a.next++
	return a.locate(tile, list, a.next-1)
}

// fullAdd adds a pair to z. It leaves the carry in p.differ, and the carry xor
// the new z in p.first.
func (m *machine) fullAdd(z vector, p pair) {
	m.xor(p.first, p.first, z)
	m.or(p.first, p.first, p.differ)
	m.xor(z, z, p.differ)
	m.xor(p.differ, p.first, z)
}

// halfAdd adds the carry to the digit at an address, and leaves the next carry.
func (m *machine) halfAdd(at memory, carry vector) {
	z := m.load(at)
	m.xor(z, z, carry)
	m.without(carry, z)
	m.store(at, z)
}

// pair consumes 2^(digit+1) planes and returns what they leave at that digit.
func (a *adder) pair(digit int) pair {
	if digit == 0 {
		first := a.loadFrom(a.nextPlane())
		return pair{first, a.xorFrom(first, a.nextPlane())}
	}
	left := a.pair(digit - 1)
	right := a.pair(digit - 1)
	a.update(digit-1, func(z vector) {
		a.fullAdd(z, left)
		a.xor(right.first, right.first, z)
		a.without(right.first, right.differ)
		a.xor(z, z, right.differ)
		a.xor(left.first, left.first, right.first)
	})
	a.release(right.first, right.differ)
	return pair{left.differ, left.first}
}

// block consumes 2^digit planes and returns their carry into that digit.
func (a *adder) block(digit int) vector {
	defer func() {
		a.addScalar(list, 2*a.next)
		a.next = 0
	}()
	if digit == 0 {
		return a.loadFrom(a.nextPlane())
	}
	p := a.pair(digit - 1)
	a.update(digit-1, func(z vector) { a.fullAdd(z, p) })
	a.release(p.first)
	return p.differ
}

// ripple adds a carry to the digits from blockDigits up.
func (a *adder) ripple(label string, carry vector) {
	a.copyScalar(cursor, counter)
	a.copyScalar(remaining, width)
	a.repeat(label, remaining, blockDigits, func() { a.halfAdd(memory{cursor, blockDigits}, carry) }, cursor)
	a.release(carry)
}

// add takes whole blocks first. The rest of the list goes by the binary digits
// of its length, lowest first, so that a single carry ripples through them all.
func add(m *machine) {
	m.function("addVector", 56, "counter_base+0", "counter_len+8", "tile+24", "offsets_base+32", "offsets_len+40")
	a := &adder{machine: m}
	m.jumpIf(listed, "LT", 1<<blockDigits, "rest")
	a.hold(heldDigits)
	m.label("blocks")
	a.ripple("blockCarry", a.block(blockDigits))
	m.addScalar(listed, -1<<blockDigits)
	m.jumpIf(listed, "GE", 1<<blockDigits, "blocks")
	a.putBack()

	m.label("rest")
	m.jumpIf(listed, "LE", 0, "done")
	carry := m.zero()
	for digit := range blockDigits {
		absent, next := fmt.Sprint("absent", digit), fmt.Sprint("next", digit)
		m.jumpIfClear(listed, digit, absent)
		a.hold(min(max(0, digit-1), heldDigits))
		sum := a.block(digit)
		a.putBack()
		m.xor(carry, carry, sum)
		a.update(digit, func(z vector) { m.fullAdd(z, pair{sum, carry}) })
		m.release(sum)
		m.emit("JMP %s", next)
		m.label(absent)
		m.halfAdd(memory{counter, digit}, carry)
		m.label(next)
		m.jumpIf(width, "LE", digit+1, "done")
	}
	a.ripple("lastCarry", carry)
	m.finish()
}
