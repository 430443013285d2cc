package table

// NewDec128 returns the decimal whose coefficient has these halves, in two's complement.
// The caller keeps the coefficient's digits and the scale within [MaxDigits].
func NewDec128(high int64, low uint64, scale int) Dec {
	return Dec{low: int64(low), high: high, scale: uint8(scale)}
}

// Coefficient128 returns the halves of d without its point, in two's complement.
func (d Dec) Coefficient128() (high int64, low uint64) { return d.high, uint64(d.low) }
