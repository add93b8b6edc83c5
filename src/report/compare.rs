//! The report of `compare`.

use super::text::{self, NONE, Report, Table, or_none};
use super::{bench, diff};
use crate::measure::Header;
use crate::measure::compare::{Compared, Gate, Outcome};
use crate::measure::verdict::Verdict;
use crate::picture::labels::duration;
use crate::scene::Experiment;

/// A row for each set-up, and a sentence for each candidate.
pub fn report(header: &Header, experiment: &Experiment, compared: &Compared) -> Report {
    let Compared { gate, comparisons, .. } = compared;
    let is_gated = gate.max_ratio.or(gate.max_error).is_some();
    let mut report = Report::timed("set-ups compared", header);
    let mut table = Table::new(
        &["set-up", "GPU time", "ratio", "drawing alone", "verdict", "error", "looks", "gate"],
        1,
    );
    table.detail_columns = &["drawing alone", "verdict"];
    for timing in compared.setups.iter().map(|setup| &setup.timing) {
        let outcome = comparisons.iter().find(|it| it.diff.candidate.id == Some(timing.id));
        let word =
            |yes: bool, [if_yes, if_no]: [&str; 2]| String::from(if yes { if_yes } else { if_no });
        table.rows.push(vec![
            timing.label.clone(),
            or_none(timing.gpu_ms, |ms| duration(ms.estimate)),
            or_none(outcome.and_then(|it| it.ratio), text::ratio),
            or_none(outcome.and_then(|it| it.draw_ratio), text::ratio),
            outcome.and_then(|it| it.verdict).map_or(NONE, Verdict::name).into(),
            or_none(outcome.and_then(|it| it.flip), |flip| format!("{:.3}", flip.patch)),
            or_none(outcome.and_then(|it| it.looks_same), |same| {
                word(same, ["the same", "different"])
            }),
            or_none(outcome.filter(|_| is_gated), |it| word(it.passed, ["passed", "FAILED"])),
        ]);
    }
    report.tables.push(table.without_empty_columns());
    report.notes.push(diff::meaning_of_error(gate.error_threshold()));
    report.notes.push(bench::METHOD.into());
    report.notes.extend(bench::remarks(&compared.bench));
    report.notes.extend(bench::warnings(&compared.bench));
    report.findings =
        comparisons.iter().map(|outcome| sentence(experiment, compared, outcome)).collect();
    report.findings.extend(comparisons.iter().flat_map(|outcome| failures(gate, outcome)));
    report
}

/// Such as "fast.glsl takes 0.93× the time of ggx (0.92–0.94) and looks the same."
fn sentence(experiment: &Experiment, compared: &Compared, outcome: &Outcome) -> String {
    let [same_as, different_from] = ["as", "from"].map(|word| {
        compared.reference.as_ref().map(|name| format!(" {word} {name}")).unwrap_or_default()
    });
    let looks = match outcome.flip {
        None => "is of another size, so it has no error".into(),
        Some(_) if outcome.looks_same == Some(true) => format!("looks the same{same_as}"),
        Some(flip) => format!("looks different{different_from} (error {:.3})", flip.patch),
    };
    match outcome.diff.candidate.id.and_then(|id| compared.bench.comparison(id)) {
        None => format!("{} {looks}.", outcome.candidate),
        Some(timed) => {
            let is_unclear = timed.verdict == Verdict::Unclear && timed.ratio.is_some();
            let doubt = if is_unclear { ", which is no clear difference," } else { "" };
            format!(
                "{}{doubt} and {looks}.{}",
                bench::time_clause(experiment, timed),
                bench::scale_of_drawing(timed)
            )
        }
    }
}

fn failures(gate: &Gate, outcome: &Outcome) -> Vec<String> {
    let (name, mut lines) = (&outcome.candidate, Vec::new());
    if let Some(most) = gate.max_ratio.filter(|_| gate.is_too_slow(outcome.ratio)) {
        lines.push(match outcome.ratio {
            Some(ratio) => {
                format!("{name} fails --max-ratio {most}: its ratio is at least {:.3}.", ratio.low)
            }
            None => format!("{name} fails --max-ratio {most}: it could not be timed."),
        });
    }
    if let Some(most) = gate.max_error.filter(|_| gate.is_too_different(outcome.flip)) {
        let error = or_none(outcome.flip, |flip| format!("{:.3}", flip.patch));
        lines.push(format!("{name} fails --max-error {most}: its error is {error}."));
    }
    lines
}
