package main

import "testing"

func TestOnlyBadRecordsAreDropped(t *testing.T) {
	r, err := measure(2000, generated) // enough to meet both the restart and the quota
	if err != nil {
		t.Fatal(err)
	}
	if r.lost != 0 || r.dropped != 20 {
		t.Errorf("lost %d good records and dropped %d bad ones, want 0 and 20", r.lost, r.dropped)
	}
}
