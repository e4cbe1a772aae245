package chart

// This file writes numbers, and picks those that mark an axis.

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"
)

// Large is the size from which a set of numbers has its thousands set apart. So years never have.
const Large = 10_000

// Grouped sets apart the thousands of a number that is in digits, with or without a sign. Other text stays as it is.
func Grouped(number string) string {
	start := len(number) - len(strings.TrimLeft(number, "+-−"))
	for i := len(number) - len(strings.TrimLeft(number[start:], "0123456789")) - 3; i > start; i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return number
}

// Number writes a number to some significant digits, or to its units if that is more, with its thousands set apart.
func Number(value float64, digits int) string { return Grouped(ungrouped(value, digits)) }

func ungrouped(value float64, digits int) string {
	if size := math.Abs(value); size >= 1 && size < 1e15 {
		digits = max(digits, int(math.Log10(size))+1)
	}
	short := strconv.FormatFloat(math.Abs(value), 'g', digits, 64)
	if size, _ := strconv.ParseFloat(short, 64); size >= 1e-8 && size < 1e15 {
		short = strconv.FormatFloat(size, 'f', -1, 64)
	}
	if value < 0 {
		return "−" + short
	}
	return short
}

// Step gives the round number, 1, 2 or 5 times a power of ten, that parts a span into about so many steps.
func Step(span float64, steps int) float64 {
	rough := span / float64(steps)
	power := math.Floor(math.Log10(rough))
	digit := 10
	for _, d := range []int{5, 2, 1} {
		if rough/math.Pow(10, power) < 1.45*float64(d) {
			digit = d
		}
	}
	step, _ := strconv.ParseFloat(fmt.Sprintf("%de%.0f", digit, power), 64)
	return step
}

// ticks marks an axis at round numbers, in about so many steps. Keys never have their thousands set apart.
func ticks(axis plot.Axis, steps int, keys bool) (all plot.ConstantTicks) {
	from, to := axis.Min, axis.Max
	step := Step(to-from, steps)
	for i := range 20 {
		if value := (math.Ceil(from/step-1e-9) + float64(i)) * step; value <= to+step*1e-9 {
			label := ungrouped(value, 14)
			if !keys && max(-from, to) >= Large {
				label = Grouped(label)
			}
			all = append(all, plot.Tick{Value: min(max(value, from), to), Label: label})
		}
	}
	return all
}

// spacedTicks gives as many ticks as have room for their labels along the foot of a plot.
func spacedTicks(p *plot.Plot, area draw.Canvas, keys bool) (all plot.ConstantTicks) {
	for steps := 6; steps > 0; steps-- {
		all = ticks(p.X, steps, keys)
		p.X.Tick.Marker = all // the labels at the ends take room from the axis
		data := p.DataCanvas(area)
		toX, _ := p.Transforms(&data)
		crowded := false
		for i := 1; i < len(all); i++ {
			crowded = crowded || toX(all[i].Value)-toX(all[i-1].Value) < (measure(all[i].Label)+measure(all[i-1].Label))/2+10
		}
		if !crowded {
			break
		}
	}
	return all
}
