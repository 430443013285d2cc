package arith

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/sdk/table"
)

// randomDecimal favours the edges of 64 bits, where the short ways must hand over to the long.
func randomDecimal(r *rand.Rand) table.Dec {
	edges := []int64{0, 1, -1, 5, 1e18, math.MaxInt64, math.MinInt64, r.Int64() >> r.IntN(63), -r.Int64() >> r.IntN(63)}
	coefficient := big.NewInt(edges[r.IntN(len(edges))])
	if r.IntN(4) == 0 {
		coefficient.Mul(coefficient, big.NewInt(r.Int64()))
	}
	d, _ := table.DecFromBig(coefficient, r.IntN(1+r.IntN(table.MaxDigits+1)))
	return d
}

func rational(d table.Dec) *big.Rat { return new(big.Rat).SetFrac(d.BigCoefficient(), ten(d.Scale())) }

// nearest rounds to the most places, up to that many, that fit a decimal.
func nearest(r *big.Rat, places int) (table.Dec, bool) {
	for ; places >= 0; places-- {
		if d, ok := table.ParseDec(r.FloatString(places)); ok {
			return d, true
		}
	}
	return table.Dec{}, false
}

func TestDecimalsAgreeWithRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		a, b := randomDecimal(r), randomDecimal(r)
		x, y := table.DecimalValue(a), table.DecimalValue(b)
		for _, c := range []struct {
			operator *Operator
			exactly  func(z, a, b *big.Rat) *big.Rat
			places   int
		}{
			{Add, (*big.Rat).Add, max(a.Scale(), b.Scale())},
			{Subtract, (*big.Rat).Sub, max(a.Scale(), b.Scale())},
			{Multiply, (*big.Rat).Mul, a.Scale() + b.Scale()},
			{Divide, (*big.Rat).Quo, quotientPlaces},
		} {
			var want table.Dec
			fits := c.operator != Divide || rational(b).Sign() != 0
			if fits {
				want, fits = nearest(c.exactly(new(big.Rat), rational(a), rational(b)), c.places)
			}
			if c.operator == Divide {
				want = want.Normalize()
			}
			if got, err := c.operator.Apply(x, y); fits != (err == nil) || got.Decimal() != want {
				t.Fatalf("%s %s %s gives %s and %v, want %s", a, c.operator.sign, b, got.Decimal(), err, want)
			}
			if cells := c.operator.Columns(table.Repeat(x, 2), table.Repeat(y, 1), nil); cells != nil && (!fits || cells.Decimal(1) != want) {
				t.Fatalf("%s %s %s in a column gives %s, want %s", a, c.operator.sign, b, cells.Decimal(1), want)
			}
		}
		places := r.IntN(table.MaxDigits)
		want, _ := nearest(rational(a), min(places, a.Scale()))
		if got, err := Round(x, int64(places), HalfAway); err != nil || got.Decimal() != want {
			t.Fatalf("%s to %d places gives %s and %v, want %s", a, places, got.Decimal(), err, want)
		}
		floor := new(big.Int).Div(a.BigCoefficient(), ten(a.Scale()))
		if got, err := Round(x, 0, Floor); err != nil || got.String() != floor.String() {
			t.Fatalf("the floor of %s is %s, with %v", a, got, err)
		}
	}
}
