package atlas

// Jump point search (Harabor and Grastien, 2011), with their scans over blocks of
// bits and without nodes on diagonals (2014). Of all equally short paths it follows
// those that go diagonally first, which turn only just past the end of a wall.

// jumpEverywhere expands the start.
func (s *Search) jumpEverywhere(c Cell) {
	for d := range 4 {
		s.jumpStraight(c, 0, d)
		s.jumpDiagonally(c, 0, d)
	}
}

// jumpOn expands a cell that was reached in the straight direction d.
func (s *Search) jumpOn(c Cell, cost uint32, d int) {
	s.jumpStraight(c, cost, d)
	// A side is new if it is open, and the cell behind it is not.
	moves := s.layer.moves[s.layer.atlas.index(c)]
	if side := (d + 1) & 3; moves>>side&1 != 0 && moves>>(4+side)&1 == 0 {
		s.jumpStraight(c, cost, side)
		s.jumpDiagonally(c, cost, d)
	}
	if side := (d + 3) & 3; moves>>side&1 != 0 && moves>>(4+(d+2)&3)&1 == 0 {
		s.jumpStraight(c, cost, side)
		s.jumpDiagonally(c, cost, side)
	}
}

func (s *Search) jumpStraight(c Cell, cost uint32, d int) {
	v := &s.layer.views[d]
	at := v.place(c)
	if stop := nextStop(v.stops, at); passes(at, stop, s.goalAt[d]) || !v.isBlocked(stop) {
		s.land(c, cost, 0, 0, d, at, stop)
	}
}

// jumpDiagonally goes between the straight direction d and the next, and scans in
// both from every cell.
func (s *Search) jumpDiagonally(c Cell, cost uint32, d int) {
	l, e := s.layer, (d+1)&3
	u, v := &l.views[d], &l.views[e]
	p, dp, goalP := u.place(c), u.offset(steps[4+d]), s.goalAt[d]
	q, dq, goalQ := v.place(c), v.offset(steps[4+d]), s.goalAt[e]
	n, di, allowed := int32(0), l.offsets[4+d], uint8(16)<<d
	for i := l.atlas.index(c); l.moves[i]&allowed != 0; i += di {
		n, p, q = n+1, p+dp, q+dq
		if stop := nextStop(u.stops, p); passes(p, stop, goalP) || !u.isBlocked(stop) {
			s.land(c, cost, 4+d, n, d, p, stop)
		}
		if stop := nextStop(v.stops, q); passes(q, stop, goalQ) || !v.isBlocked(stop) {
			s.land(c, cost, 4+d, n, e, q, stop)
		}
	}
	s.Work += int64(n) * workPerJump
}

// passes reports whether the goal is at a place from at up to stop.
func passes(at, stop, goal int32) bool { return uint32(goal-at) < uint32(stop-at) }

// land opens the end of a jump from c: n steps in the direction diagonal, and then
// in direction d from the place at to stop, or to the goal if that comes first.
func (s *Search) land(c Cell, cost uint32, diagonal int, n int32, d int, at, stop int32) {
	if passes(at, stop, s.goalAt[d]) {
		stop = s.goalAt[d]
	}
	m := stop - at
	end := Cell{c.X + n*steps[diagonal].X + m*steps[d].X, c.Y + n*steps[diagonal].Y + m*steps[d].Y}
	s.reach(end, cost+uint32(n*Diagonal+m*Straight), uint32(d)<<cellBits|pack(c))
}
