package split

import (
	"fmt"
	"math"
	"math/big"
	"testing"
)

func TestThresholdIsTheDefinitionOfOverfitting(t *testing.T) {
	huge, _ := ParseEps("0.3333333333333333333333333334")
	for items := 2; items <= 9; items++ {
		for train := 1; train < items; train++ {
			sizes, levels := Sizes{items, train}, []Eps{{}, huge}
			for p := int64(-24); p <= 24; p++ {
				levels = append(levels, NewEps(p, 24))
			}
			for _, eps := range levels {
				for m := range items + 1 {
					for s := range m + 1 {
						delta := big.NewRat(int64(m-s), int64(sizes.Test()))
						delta.Sub(delta, big.NewRat(int64(s), int64(train)))
						if (delta.Cmp(eps.Rat()) >= 0) != (s <= sizes.Threshold(m, eps)) {
							t.Fatalf("%v, m %d, s %d, eps %v", sizes, m, s, eps)
						}
					}
				}
			}
		}
	}
}

func TestParseEps(t *testing.T) {
	for text, want := range map[string]string{"0.07": "7/100", " 1/6 ": "1/6", "010/020": "1/2", "5%": "1/20", ".5": "1/2", "1e-3": "1/1000", "1": "1", "0": "0"} {
		if eps, err := ParseEps(text); err != nil || eps.Rat().RatString() != want {
			t.Errorf("%q: got %v, %v; want %s", text, eps.Rat(), err, want)
		}
	}
	for _, text := range []string{"", "-0.1", "1.01", "3/2", "1/0", "0/0", "0x1", "1e-999999999", "NaN", "five"} {
		if _, err := ParseEps(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func FuzzParseEps(f *testing.F) {
	for _, seed := range []string{"0.05", "1/20", "5%", "5e-2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		eps, err := ParseEps(text)
		if err != nil {
			return
		}
		again, err := ParseEps(eps.String())
		if x := eps.Float(); x < 0 || x > 1 || err != nil || again.Rat().Cmp(eps.Rat()) != 0 {
			t.Errorf("%q became %v, which reads back as %v, %v", text, eps.Rat(), again.Rat(), err)
		}
	})
}

func TestTrainSize(t *testing.T) {
	for text, want := range map[string]int{"25": 25, "0.29": 29, "80%": 80, "2/3": 66, "0": -1, "100": -1, "1.0": -1, "-3": -1} {
		size, err := ParseTrainSize(text)
		if err != nil {
			t.Fatal(err)
		}
		if sizes, err := size.Of(100); (err != nil) != (want < 0) || err == nil && sizes.Train != want {
			t.Errorf("%q: got %v, %v; want %d", text, sizes, err, want)
		}
	}
	if sizes, _ := (TrainSize{}).Of(7); sizes.Train != 3 {
		t.Errorf("the default for 7 items is %v", sizes)
	}
}

func TestDefaultEps(t *testing.T) {
	for sizes, want := range map[Sizes]string{{4, 2}: "[0.2 0.4 0.6 0.8 1]", {500, 250}: "[0.02 0.04 0.06 0.08 0.1]", {1e6, 5e5}: "[0.0005 0.001 0.0015 0.002 0.0025]"} {
		if got := fmt.Sprint(DefaultEps(sizes, 0.2)); got != want {
			t.Errorf("%v: got %s, want %s", sizes, got, want)
		}
	}
}

func TestQuantities(t *testing.T) {
	tiny := Fraction(big.NewInt(3), new(big.Int).Exp(big.NewInt(10), big.NewInt(400), nil))
	if math.Abs(tiny.Part(3).Log10+400) > 1e-12 || math.Abs(FromLog(tiny.Log()).Log10-tiny.Log10) > 1e-12 {
		t.Errorf("3e-400 has the logarithm %v", tiny.Log10)
	}
	if never := Frequency(0, 1000); never.Stderr == 0 || math.Abs(math.Pow(1-never.High, 1000)-0.025) > 1e-12 {
		t.Errorf("an unseen event gives %+v", never)
	}
	// From SciPy: binomtest(7, 20).proportion_ci().
	if some := Frequency(7, 20); math.Abs(some.Low-0.1539092) > 1e-7 || math.Abs(some.High-0.5921885) > 1e-7 {
		t.Errorf("7 of 20 gives %+v", some)
	}
}
