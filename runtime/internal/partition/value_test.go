package partition

import (
	"fmt"
	"net/netip"
	"testing"
	"time"
)

type (
	tenant string
	secret string
	uuid   [16]byte
)

func (*secret) String() string { return "hidden" }
func (u uuid) String() string  { return fmt.Sprintf("uuid-%d", u[15]) }

func TestValuesKeepTheirTextAndStayApart(t *testing.T) {
	long := make([]byte, 17)
	seen := map[Key]string{}
	for want, v := range map[string]Value{
		"":                                   Of((*string)(nil)),
		"a":                                  Of(tenant("a")),
		"b":                                  Of(&[]string{"b"}[0]),
		"hidden":                             Of(secret("c")),
		"-7":                                 Of(int8(-7)),
		"300":                                Of(uint16(300)),
		"false":                              Of(false),
		"true":                               Of(true),
		"March":                              Of(time.March),
		"0100":                               Of([]byte{1, 0}),
		"01":                                 Of([1]byte{1}),
		"uuid-9":                             Of(uuid{15: 9}),
		"::1":                                Of(netip.IPv6Loopback()),
		"0000000000000000000000000000000000": Of(long),
	} {
		if got := v.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if other, ok := seen[v.Key]; ok {
			t.Errorf("%q has the key of %q", want, other)
		}
		seen[v.Key] = want
	}
	if Of(tenant("a")).Key != Of("a").Key || Of(&long).Key != Of(long).Key {
		t.Error("one value has two keys")
	}
}
