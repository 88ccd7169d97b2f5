package rollback

// LargeWorld lets a test choose which sessions leave snapshots out.
var LargeWorld = &largeWorld
