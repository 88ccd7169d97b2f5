package match

// Save is a match that stands still after one confirmed tick.
type Save struct {
	Game     Game  // with its schema
	Setup    Setup // its Profiles are those of the starters
	Tick     int64
	Checksum uint64
	Paused   bool        // the tick began a pause, so the next one must end it
	Seats    []SavedSeat // by slot
	Snapshot []byte
}

// SavedSeat is who had a slot when the match was saved.
type SavedSeat struct {
	Held    bool     // a player held the slot on that tick, present or dropped
	Present bool     // and was not dropped
	Local   bool     // and played on the machine that saved
	Profile Profile  // as the saver knew it; ID is empty unless the room shared ids
	Tag     [16]byte // a one-way tag of the player's id, made by the room; zero if none
}
