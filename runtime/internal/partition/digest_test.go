package partition

import "testing"

func TestDigestsNeverChange(t *testing.T) {
	for want, v := range map[string]Value{
		"db9abb849309a5740b4b2996": Of("acme"),
		"18a9bda9ffd31e3809082b6c": Of(7),
	} {
		if got := v.Digest(); got != want {
			t.Errorf("the digest of %v is %s, want %s", v, got, want)
		}
	}
}
