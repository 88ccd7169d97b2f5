package wire

// Patient reports whether an encoded message may wait for the sender's next
// datagram, which is never more than a heartbeat away, and share its packet.
// That is true of Checksums, whose own packets would be a third of the traffic.
func Patient(message []byte) bool {
	// A short array's header is one byte, and so is a small number.
	return len(message) > 1 && message[1] == kindChecksums
}
