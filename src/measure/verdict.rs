//! What a ratio allows us to say.

use serde::Serialize;

use super::statistics::Interval;

/// How a candidate compares with its baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It takes longer.
    Slower,
    /// It takes less time.
    Faster,
    /// The two are within 1%.
    Same,
    /// The data supports none of these.
    Unclear,
}

impl Verdict {
    /// Judges `ratio` beside the `control`, which compared one pipeline with itself. A ratio
    /// that is `diluted` by fixed costs would be near 1 whatever the lighting cost.
    pub fn judge(ratio: Option<Interval>, control: Option<Interval>, diluted: bool) -> Self {
        let (Some(ratio), Some(control)) = (ratio, control) else {
            return Self::Unclear;
        };
        let within_one_percent = |interval: Interval| interval.low >= 0.99 && interval.high <= 1.01;
        // A control that misses 1 shows a bias, and a difference must then exceed all of it.
        let sound = control.holds(1.0);
        let bias = if sound { 1.0 } else { control.high.max(1.0 / control.low) };
        if within_one_percent(ratio) {
            let trusted = !diluted && (sound || within_one_percent(control));
            if trusted { Self::Same } else { Self::Unclear }
        } else if ratio.low > bias {
            Self::Slower
        } else if ratio.high < 1.0 / bias {
            Self::Faster
        } else {
            Self::Unclear
        }
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Slower => "slower",
            Self::Faster => "faster",
            Self::Same => "same",
            Self::Unclear => "unclear",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::statistics::tests::simulated_ratio;

    fn between(low: f64, high: f64) -> Option<Interval> {
        Some(Interval { estimate: (low + high) / 2.0, low, high })
    }

    #[test]
    fn a_verdict_needs_the_interval_and_the_control() {
        let (sound, biased) = (between(0.995, 1.005), between(1.03, 1.06));
        for (ratio, control, diluted, verdict) in [
            (between(1.2, 1.3), sound, false, Verdict::Slower),
            (between(0.7, 0.8), sound, true, Verdict::Faster),
            (between(0.992, 1.008), sound, false, Verdict::Same),
            (between(0.992, 1.008), sound, true, Verdict::Unclear),
            (between(0.992, 1.008), biased, false, Verdict::Unclear),
            (between(0.98, 1.005), sound, false, Verdict::Unclear),
            (between(1.03, 1.05), biased, false, Verdict::Unclear),
            (between(1.2, 1.3), biased, false, Verdict::Slower),
            (between(1.2, 1.3), None, false, Verdict::Unclear),
            (None, sound, false, Verdict::Unclear),
        ] {
            assert_eq!(Verdict::judge(ratio, control, diluted), verdict, "{ratio:?} {control:?}");
        }
    }

    #[test]
    fn two_percent_is_found_and_nothing_is_not() {
        let slower = |truth| {
            let interval = |seed, truth| simulated_ratio(seed, truth, 400);
            let judge =
                |seed| Verdict::judge(interval(seed, truth), interval(seed + 1000, 1.0), false);
            (0..200).filter(|&seed| judge(seed) == Verdict::Slower).count()
        };
        assert!(slower(1.02) >= 180);
        assert!(slower(1.0) <= 10);
    }
}
