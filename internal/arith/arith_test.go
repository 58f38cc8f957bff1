package arith

import (
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/tickproof/tickproof/internal/seeded"
)

// words leans toward powers of two, where carries and overflows happen.
var words = rapid.OneOf(rapid.Uint64(), rapid.Custom(func(t *rapid.T) uint64 {
	return uint64(1)<<rapid.IntRange(0, 64).Draw(t, "power") + uint64(rapid.Int64Range(-2, 2).Draw(t, "off"))
}))

func unsigned(n uint64) *big.Int { return new(big.Int).SetUint64(n) }

func saturate(n *big.Int) time.Duration {
	switch {
	case n.IsInt64():
		return time.Duration(n.Int64())
	case n.Sign() < 0:
		return math.MinInt64
	}
	return Forever
}

func low64(n *big.Int) uint64 { return new(big.Int).And(n, unsigned(math.MaxUint64)).Uint64() }

func TestSumsSaturate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := int64(words.Draw(t, "a")), int64(words.Draw(t, "b"))
		require.Equal(t, saturate(new(big.Int).Add(big.NewInt(a), big.NewInt(b))), Add(time.Duration(a), time.Duration(b)))
		require.Equal(t, saturate(new(big.Int).Sub(big.NewInt(a), big.NewInt(b))), Sub(time.Duration(a), time.Duration(b)))
	})
}

func TestProductsSaturate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b, c := words.Draw(t, "a"), words.Draw(t, "b"), max(1, words.Draw(t, "c"))
		require.Equal(t, saturate(new(big.Int).Mul(unsigned(a), unsigned(b/2))), Times(a, time.Duration(b/2)))

		quotient := new(big.Int).Mul(unsigned(a), unsigned(b))
		want := uint64(math.MaxUint64)
		if quotient.Div(quotient, unsigned(c)).IsUint64() {
			want = quotient.Uint64()
		}
		require.Equal(t, want, MulDiv(a, b, c))

		nanos := new(big.Int).Mul(unsigned(a), big.NewInt(1e9))
		require.Equal(t, saturate(nanos.Div(nanos, unsigned(c))), Duration(a, c))
		require.Equal(t, -Duration(a/2, c), SignedDuration(-int64(a/2), c))
	})
}

func TestDivisionByZeroSaturates(t *testing.T) {
	require.Equal(t, Forever, Duration(0, 0))
	product, _ := NewRatio(1, 0).Mul(1, 0)
	require.Equal(t, Forever, product)
}

func TestCountsWrap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, frequency := int64(words.Draw(t, "d")), words.Draw(t, "frequency")
		counts := new(big.Int).Mul(big.NewInt(d), unsigned(frequency))
		require.Equal(t, low64(counts.Quo(counts, big.NewInt(1e9))), Counts(time.Duration(d), frequency))
	})
}

func TestRatio(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := words.Draw(t, "a"), max(1, words.Draw(t, "b"))
		exact := new(big.Int).Lsh(unsigned(a), 64)
		exact.Add(exact, unsigned(b-1)).Div(exact, unsigned(b))
		ratio := NewRatio(a, b)
		require.Equal(t, Ratio{low64(new(big.Int).Rsh(exact, 64)), low64(exact)}, ratio)

		n, carry := words.Draw(t, "n"), words.Draw(t, "carry")
		exact.Mul(exact, unsigned(n)).Add(exact, unsigned(carry))
		product, rest := ratio.Mul(n, carry)
		require.Equal(t, saturate(new(big.Int).Rsh(exact, 64)), product)
		if product != Forever {
			require.Equal(t, low64(exact), rest)
		}
	})
}

func TestPartIsMulForARatioUnderOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, fraction, carry := words.Draw(t, "d")>>1, words.Draw(t, "fraction"), words.Draw(t, "carry")
		want, wantRest := Ratio{Fraction: fraction}.Mul(d, carry)
		part, rest := Part(time.Duration(d), fraction, carry)
		require.Equal(t, want, part)
		require.Equal(t, wantRest, rest)
	})
}

func TestStepTakesTheShortestWay(t *testing.T) {
	require.EqualValues(t, 10, Step(250, 4, Mask(8)))
	require.EqualValues(t, -10, Step(4, 250, Mask(8)))
	require.EqualValues(t, 128, Step(0, 128, Mask(8)))
	require.EqualValues(t, -127, Step(0, 129, Mask(8)))
	require.EqualValues(t, 1, Step(1, 0, Mask(1)))
	require.EqualValues(t, -1, Step(0, math.MaxUint64, Mask(64)))
}

// Saved scenarios hold seeds, so the sequence may never change.
func TestMixIsSplitMix64(t *testing.T) {
	require.Equal(t, uint64(6457827717110365317), Mix(1234567, 0))
	require.Equal(t, uint64(3203168211198807973), Mix(1234567, 1))
}
