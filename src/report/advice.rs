//! The answer of `advise`, in plain sentences.

use super::text::{self, Report, or_none};
use crate::measure::Header;
use crate::measure::advice::{Advice, MOST_TRIANGLES};
use crate::measure::statistics::Interval;
use crate::picture::labels::count;

fn percent(share: Interval) -> String {
    let [estimate, low, high] = [share.estimate, share.low, share.high].map(|share| 100.0 * share);
    format!("{estimate:.1}% ({low:.1}% to {high:.1}%)")
}

/// Why the recommendation is what it is.
pub fn reason(advice: &Advice) -> String {
    let saving = or_none(advice.saving, percent);
    let error = |side: &str| {
        format!(
            "the worst view's error is {:.3}, {side} the limit of {}",
            advice.flip.patch, advice.max_error
        )
    };
    if !advice.detail_maps.is_empty() {
        format!(
            "its material has a {} map, which a vertex cannot carry",
            advice.detail_maps.join(" and a ")
        )
    } else if !advice.looks_right {
        let gain = if advice.saves {
            format!("though it would save {saving} of the time")
        } else {
            "and it saves no clear time".into()
        };
        format!("per vertex {}, {gain}", error("above"))
    } else if advice.saves {
        format!("{}, and it saves {saving} of the time", error("below"))
    } else {
        format!(
            "per vertex looks good enough ({}), but its saving of {saving} is not a clear gain",
            error("below")
        )
    }
}

/// The answer.
pub fn report(header: &Header, advice: &Advice) -> Report {
    let mut report = Report::timed("per vertex or per pixel?", header);
    let Advice { recommendation, model, .. } = advice;
    let opening = match &advice.stand_ins[..] {
        [] => "Light".into(),
        few @ ([_] | [_, _]) => format!("Judged with {}, light", few.join(" and ")),
        [first, rest @ ..] => {
            format!("Judged with {first} and {} more stand-ins, light", rest.len())
        }
    };
    let mut answer =
        format!("{opening} this mesh {} with {model}: {}", recommendation.phrase(), reason(advice));
    // Frame rates have no interval, so only a clear step the other way counts against the passes.
    if (advice.saves && advice.frame_saving <= 0.0) || (!advice.saves && advice.frame_saving > 0.05)
    {
        answer += &format!(
            ". Counting whole frames disagrees: there, per vertex took {:.1}% {} time",
            100.0 * advice.frame_saving.abs(),
            if advice.frame_saving > 0.0 { "less" } else { "more" }
        );
    }
    report.findings.push(answer + ".");

    if !advice.looks_right && advice.detail_maps.is_empty() {
        report.findings.push(match advice.switch {
            Some(switch) => {
                let (height, [width, tall]) = (switch.height_px, switch.size);
                let good = format!("Per vertex looks good enough up to {height} pixels high on screen (--size {width}x{tall})");
                match switch.saving.filter(|_| switch.saves) {
                    Some(saving) => format!("{good}, where it saves {}.", percent(saving)),
                    None => format!("{good}, but saves nothing there, so no switch is worth making."),
                }
            }
            None => "Per vertex does not look good enough even when the mesh is tiny on screen.".into(),
        });
        report.findings.push(match advice.equal_quality {
            Some(fine) => format!(
                "With {} more subdivision{} it would look good enough at full size, at {} the cost of per pixel.",
                fine.subdivisions,
                if fine.subdivisions == 1 { "" } else { "s" },
                or_none(fine.ratio, text::ratio),
            ),
            None => format!("No subdivision up to {} triangles makes it good enough at full size.", count(MOST_TRIANGLES)),
        });
    }
    report.notes.push(format!("The worst view: {}", advice.worst_view));
    report
}
