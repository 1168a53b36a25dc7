package eval

import "math"

// z95 is the normal quantile of a two-sided 95% interval.
const z95 = 1.959964

// wilson is the 95% score interval for k of n. Unlike the usual one, it stays sound for few tasks and at 0 and n.
func wilson(k, n int) (low, high float64) {
	if n == 0 {
		return 0, 1
	}
	count, total := float64(k), float64(n)
	centre := (count + z95*z95/2) / (total + z95*z95)
	margin := z95 / (total + z95*z95) * math.Sqrt(count*(total-count)/total+z95*z95/4)
	return max(0, centre-margin), min(1, centre+margin)
}

// signTest is the chance that two equally good agents would split their differences at least this unevenly.
func signTest(wins, losses int) float64 {
	n := wins + losses
	tail, logTerm := 0.0, -float64(n)*math.Ln2
	for k := range min(wins, losses) + 1 {
		tail += math.Exp(logTerm)
		logTerm += math.Log(float64(n-k) / float64(k+1))
	}
	return min(1, 2*tail)
}
