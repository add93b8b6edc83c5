//! The answer of `advise`, in plain sentences.

use super::text::{self, Report, Table, or_none};
use crate::measure::Header;
use crate::measure::advice::{Advice, Bottleneck, MOST_TRIANGLES, Motion, Point};
use crate::measure::statistics::Interval;
use crate::picture::labels::{count, duration};
use crate::scene::quote::quoted;

fn percent(share: Interval) -> String {
    let [estimate, low, high] = [share.estimate, share.low, share.high].map(|share| 100.0 * share);
    format!("{estimate:.1}% ({low:.1}% to {high:.1}%)")
}

fn time_of(point: &Point) -> String {
    or_none(point.gpu_ms, |ms| duration(ms.estimate))
}

/// The answer in one sentence.
pub fn sentence(advice: &Advice) -> String {
    let (reference, cheapest) =
        (&advice.frontier[0], advice.frontier.last().unwrap_or(&advice.frontier[0]));
    let fits = advice.question.budget_ms.map(duration);
    let answer = match (&advice.best, fits) {
        (None, budget) => format!(
            "nothing fits in {}: the quickest set-up found ({}) takes {}",
            budget.unwrap_or_default(),
            cheapest.label,
            time_of(cheapest)
        ),
        (Some(best), Some(budget)) if best.vs.is_empty() => {
            format!("keep it all per pixel, which takes {} and fits in {budget}", time_of(best))
        }
        (Some(best), None) if best.vs.is_empty() => format!(
            "keep it all per pixel, at {} a pass: nothing cheaper looks the same",
            time_of(best)
        ),
        (Some(best), _) => {
            let [ratio, interval] = best.leading_ratio().map(text::ratio_parts).unwrap_or_default();
            format!(
                "use {}: that looks {} and takes {ratio} the {} ({interval}), {} a pass in place of {}",
                best.label,
                if best.looks_same {
                    "the same".into()
                } else {
                    format!("different (error {:.3})", best.patch)
                },
                if best.by_drawing { "drawing time" } else { "time" },
                time_of(best),
                time_of(reference),
            )
        }
    };
    let judged = match &advice.stand_ins[..] {
        [] => "For this mesh".into(),
        few @ ([_] | [_, _]) => format!("Judged with {}", few.join(" and ")),
        [first, rest @ ..] => format!("Judged with {first} and {} more stand-ins", rest.len()),
    };
    let caveat = if advice.interrupted {
        " The search was interrupted, so this is only the best so far."
    } else {
        ""
    };
    format!("{judged}, {answer}.{caveat}")
}

/// Why the choice between all per vertex and all per pixel is what it is.
pub fn reason(Advice { stages, question, .. }: &Advice) -> String {
    let saving = or_none(stages.saving, percent);
    let error = |side: &str| {
        format!(
            "the worst view's error is {:.3}, {side} the limit of {}",
            stages.flip.patch, question.max_error
        )
    };
    if !stages.detail_maps.is_empty() {
        format!(
            "its material has a {} map, which a vertex cannot carry",
            stages.detail_maps.join(" and a ")
        )
    } else if !stages.looks_right {
        let gain = match stages.saves {
            true => format!("though it would save {saving} of the time"),
            false => "and it saves no clear time".into(),
        };
        format!("per vertex, {}, {gain}", error("above"))
    } else if stages.saves {
        format!("{}, and it saves {saving} of the time", error("below"))
    } else {
        format!(
            "per vertex looks good enough ({}), but its saving of {saving} is not a clear gain",
            error("below")
        )
    }
}

/// The answer, how to set it, and the other set-ups worth knowing.
pub fn report(header: &Header, advice: &Advice) -> Report {
    let mut report = Report::timed("the cheapest lighting that looks the same", header);
    report.findings.push(sentence(advice));
    if let Some(best) = advice.best.as_ref().filter(|best| !best.vs.is_empty()) {
        report.findings.push(format!("As flags: --vs {}", quoted(best.vs.as_ref())));
    }
    if let Some(engine) = advice.question.engine {
        report.findings.extend(
            advice.engine_settings.iter().map(|line| format!("In {}: {line}", engine.title())),
        );
    }
    if let Some((bottleneck, share)) = advice.bottleneck.zip(advice.lighting_share) {
        let cause = match bottleneck {
            Bottleneck::Geometry => "the triangles, which are only a few pixels each",
            Bottleneck::Overdraw => "pixels that are drawn over",
            Bottleneck::Shadows => "the shadow pass, and drawing the mesh at all",
            Bottleneck::Fill => "clearing, reading textures and writing pixels",
        };
        report.findings.push(format!(
            "Lighting is not the bottleneck: it is {:.0}% of the pass. Most goes to {cause}.",
            100.0 * share.max(0.0)
        ));
    }

    let mut table = Table::new(&["set-up", "GPU time", "ratio", "error", "looks the same"], 1);
    for point in &advice.frontier {
        let level = advice.levels.iter().find(|level| level.vs == point.vs);
        let when =
            level.map_or("no".into(), |level| format!("up to {} pixels high", level.height_px));
        table.rows.push(vec![
            point.label.clone(),
            time_of(point),
            format!("{:.2}×", point.cost()),
            format!("{:.3}", point.patch),
            if point.looks_same { "yes".into() } else { when },
        ]);
    }
    report.tables.push(table);

    let views = match advice.views {
        Motion::MeshTurns => "the mesh turns under its lights",
        Motion::CameraOrbits => "the camera goes round the mesh and its lights",
        Motion::CameraLooksRound => "the camera looks round from where it stands",
    };
    report.notes.push(format!(
        "The error is that of the worst view, as {views}. Below {}, it looks the same.",
        advice.question.max_error
    ));
    report.details = about_stages(advice);
    report.notes.push(report.details.remove(0));
    report
}

/// All per vertex or all per pixel, and what would make per vertex do.
fn about_stages(advice: &Advice) -> Vec<String> {
    let stages = &advice.stages;
    let mut lines = vec![format!(
        "With one stage for everything, light it {}: {}.",
        stages.recommendation.phrase(),
        reason(advice)
    )];
    // Frame rates have no interval, so only a clear step the other way counts against the passes.
    if let Some(saving) = stages
        .frame_saving
        .filter(|&saving| if stages.saves { saving <= 0.0 } else { saving > 0.05 })
    {
        let side = if saving > 0.0 { "less" } else { "more" };
        lines.push(format!(
            "Counting whole frames disagrees: there, per vertex took {:.1}% {side} time.",
            100.0 * saving.abs()
        ));
    }
    if stages.looks_right || !stages.detail_maps.is_empty() || advice.interrupted {
        return lines;
    }
    lines.extend(stages.switch.map(|switch| {
        let gain = switch
            .saving
            .filter(|_| switch.saves)
            .map_or("but saves nothing there".into(), |saving| {
                format!("where it saves {}", percent(saving))
            });
        format!(
            "Per vertex looks the same up to {} pixels high on screen, {gain}.",
            switch.height_px
        )
    }));
    lines.push(match stages.equal_quality {
        Some(fine) => format!(
            "With --subdivide raised by {}, it looks the same at full size, and takes {} the time of per pixel.",
            fine.subdivisions,
            or_none(fine.ratio, text::ratio),
        ),
        None => format!("No subdivision up to {} triangles makes it look the same at full size.", count(MOST_TRIANGLES)),
    });
    lines
}
