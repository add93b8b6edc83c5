//! Where a ratio crosses 1 along a sweep.

use super::statistics::Interval;

/// The first place where the ratio goes from clearly one side of 1 to clearly the other, among
/// `(value, ratio)` points in rising order. Its interval is where the edges of the band cross.
pub fn find(points: &[(f64, Interval)]) -> Option<Interval> {
    let above = |ratio: &Interval| (!ratio.holds(1.0)).then_some(ratio.estimate > 1.0);
    let clear: Vec<(usize, bool)> = points
        .iter()
        .enumerate()
        .filter_map(|(at, (_, ratio))| Some((at, above(ratio)?)))
        .collect();
    let sides = clear.windows(2).find(|pair| pair[0].1 != pair[1].1)?;
    let stretch = &points[sides[0].0..=sides[1].0];

    // Costs follow power laws, so between two points we go straight on logarithmic axes.
    let crossings = |edge: fn(&Interval) -> f64| {
        stretch.windows(2).filter_map(move |pair| {
            let (from, to) = (edge(&pair[0].1).ln(), edge(&pair[1].1).ln());
            let along = from / (from - to);
            (0.0..=1.0).contains(&along).then(|| pair[0].0 * (pair[1].0 / pair[0].0).powf(along))
        })
    };
    let edges = || crossings(|ratio| ratio.low).chain(crossings(|ratio| ratio.high));
    Some(Interval {
        estimate: crossings(|ratio| ratio.estimate).next()?,
        low: edges().reduce(f64::min)?,
        high: edges().reduce(f64::max)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn point(value: f64, ratio: f64, error: f64) -> (f64, Interval) {
        (
            value,
            Interval { estimate: ratio, low: ratio / (1.0 + error), high: ratio * (1.0 + error) },
        )
    }

    #[test]
    fn a_power_law_crosses_where_it_should() {
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let (truth, slope) = (30.0 + 3000.0 * rng.f64(), if rng.bool() { 0.1 } else { -0.2 });
            let values = (0..9).map(|step| 4_f64.powi(step));
            let points: Vec<_> = values
                .map(|value| point(value, (value / truth).powf(slope), 0.1 * rng.f64()))
                .collect();
            let found = find(&points).unwrap();
            assert!((found.estimate / truth - 1.0).abs() < 1e-6 && found.holds(truth));
        }
    }

    #[test]
    fn noise_about_one_is_not_a_crossing() {
        assert_eq!(
            find(&[point(1.0, 1.5, 0.01), point(2.0, 0.99, 0.03), point(4.0, 1.01, 0.03)]),
            None
        );
        assert_eq!(find(&[]), None);
    }
}
