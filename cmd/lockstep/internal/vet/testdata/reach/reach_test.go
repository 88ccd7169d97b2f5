package reach

// A game in a test file is left alone: tests plant faults on purpose.
var planted = Game{Step: func(*World, *Tick) { n++ }}
