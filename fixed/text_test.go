package fixed

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestParseTakesWhatPeopleType(t *testing.T) {
	const halfStep = "0.000000000116415321826934814453125"
	zeros := strings.Repeat("0", 100_000)
	for text, want := range map[string]Real{
		" 1.5 ": One + Half, "\t+2\r\n": 2 * One, ".5": Half, "5.": 5 * One, "-.25": -One / 4, "-0": 0, "007": 7 * One,
		"1e-3": 4294967, "1E3": 1000 * One, "5.e+1": 50 * One, "0e99999999999999999999999": 0, "1e-99999999999999999999999": 0,
		halfStep: 1, "-" + halfStep: -1, halfStep[:len(halfStep)-1] + "4999999999999": 0,
		"-2147483648": MinReal, "-2147483648.0000000001": MinReal, "2147483647.9999999998": MaxReal,
		"0." + zeros + "3e100001": 3 * One, "3" + zeros + "e-100000": 3 * One,
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("Parse(%.40q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for cause, texts := range map[string][]string{
		"empty":           {"", " \n"},
		"comma":           {"1,5", "1,000.5", ",5"},
		"NaN or infinity": {"NaN", "-inf", "+Infinity"},
		"no digits":       {".", "-", "1e", "1e+"},
		"unexpected":      {"1.2.3", "0x10", "1_000", "1 2", "--1", "+-1", "e5", "1/2", "−1", "90°", "\xff", "1\x1b[2J"},
		"range":           {"2147483648", "2147483647.9999999999", "-2147483648.0000000002", "1e10", "1e13", "1e99999999999999999999", strings.Repeat("9", 1<<20)},
	} {
		kind := strconv.ErrSyntax
		if cause == "range" {
			kind = strconv.ErrRange
		}
		for _, text := range texts {
			_, err := Parse(text)
			if !errors.Is(err, kind) || !strings.Contains(err.Error(), cause) || len(err.Error()) > 200 || strings.ContainsAny(err.Error(), "\n\x1b") {
				t.Errorf("Parse(%.40q): %v; want a short line about %q", text, err, cause)
			}
		}
	}
	if message := panicOf(func() { MustParse("1,5") }); !strings.Contains(message, "comma") {
		t.Errorf("MustParse: panic %q", message)
	}
}

var grammar = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)(?:[eE][+-]?(\d+))?$`)

func checkParse(t *testing.T, text string) {
	got, err := Parse(text)
	match := grammar.FindStringSubmatch(strings.TrimSpace(text))
	if (match == nil) != errors.Is(err, strconv.ErrSyntax) {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	if match == nil || len(match[2]) > 3 {
		return
	}
	r, _ := new(big.Rat).SetString(match[0])
	twice := exact{r.Num()}.up().times(raw(2)).over(exact{r.Denom()})
	want := twice.plus(raw(r.Sign())).over(raw(2))
	if want.IsInt64() != (err == nil) || err == nil && int64(got) != want.Int64() {
		t.Fatalf("Parse(%q) = %d, %v; want %d", text, got, err, want.Int)
	}
}

func TestParseIsNearest(t *testing.T) {
	s := newSource()
	for range trials(3000) {
		tie := new(big.Rat).SetFrac(raw(s.any()).times(raw(2)).plus(raw(1)).Int, big.NewInt(1<<33)).FloatString(33)
		checkParse(t, tie)
		checkParse(t, tie[:len(tie)-1]+"49999")
		checkParse(t, fmt.Sprintf("%se%d", tie[:len(tie)-s.below(34)], s.below(30)-15))
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{" 1.5 ", "-.5e-9", "2147483647.9999999999", "1,5", "1e999999999999"} {
		f.Add(text)
	}
	f.Fuzz(checkParse)
}

func TestTextIsTheShortestThatParsesBack(t *testing.T) {
	s := newSource()
	for range trials(5000) {
		for _, u := range []unit{plain, degrees} {
			a := int64(s.any())
			value := new(big.Rat).SetFrac(raw(a).times(raw(int64(u.factor))).Int, raw(One).Int)
			var want string
			for decimals := 0; ; decimals++ {
				want = value.FloatString(decimals)
				if back, err := u.parse(want); back == a && err == nil {
					break
				}
			}
			if got := string(u.append(nil, a)); got != want {
				t.Fatalf("%d as %s is %s, want %s", a, u.noun, got, want)
			}
		}
	}
}

func TestJSON(t *testing.T) {
	type tuning struct {
		Speed  Real
		Spread Angle
		Offset Vector2
		Curve  map[Real]Angle
	}
	const text = `{"Speed":2147483647.9999999998,"Spread":-22.5,"Offset":{"X":0.1,"Y":0},"Curve":{"0.5":30}}`
	var got tuning
	if err := json.Unmarshal([]byte(text), &got); err != nil || got.Speed != MaxReal || got.Spread != -Turn/16 || got.Curve[Half] != Degrees(30*One) {
		t.Fatalf("decoded %+v, %v", got, err)
	}
	if back, err := json.Marshal(got); string(back) != text {
		t.Errorf("encoded %s, %v", back, err)
	}
	if err := json.Unmarshal([]byte(`{"Speed":null,"Spread":"90\u00b0"}`), &got); err != nil || got.Speed != MaxReal || got.Spread != QuarterTurn {
		t.Errorf("null and a string gave %+v, %v", got, err)
	}
	for _, bad := range []string{`1e10`, `"1,5"`, `true`, `[1]`, `""`} {
		if err := json.Unmarshal([]byte(`{"Speed":`+bad+`}`), &got); err == nil || got.Speed != MaxReal {
			t.Errorf("%s gave %v, %v", bad, got.Speed, err)
		}
	}
}

func TestPrinting(t *testing.T) {
	a, turn := -One-One/4, Turn/16
	got := fmt.Sprintf("%v|%7s|%.1f|%d|%#v|%q|%v|%.0f|%v|%v", a, a, Pi, Real(5), Real(5), a, turn, QuarterTurn, Identity3(), IdentityQuaternion())
	if want := `-1.25|  -1.25|3.1|5|5|"-1.25"|22.5°|90|[(1, 0) (0, 1) (0, 0)]|(0, 0, 0, 1)`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAPrecisionRoundsAndDoesNotCutTheText(t *testing.T) {
	if got, want := fmt.Sprintf("%.2v %.3v", 100*Pi, Turn/7), "3.1e+02 51.4"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASpaceMayPrecedeTheDegreeSign(t *testing.T) {
	var a Angle
	if err := a.UnmarshalText([]byte("90 °")); err != nil || a != QuarterTurn {
		t.Errorf("got %v, %v", a, err)
	}
}
