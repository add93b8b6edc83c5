//! The report of `inspect`.

use super::text::{Report, Table, number, or_none};
use crate::inspect::{FIGURES, Target};
use crate::measure::Header;
use crate::picture::labels::count;
use crate::scene::Experiment;
use crate::scene::text::{printable, printable_lines};

/// A table of every shader, and a sentence for each GPU.
pub fn report(header: &Header, experiment: &Experiment, targets: &[Target]) -> Report {
    let mut report = Report::new("what each GPU's compiler makes of it", header);
    report.context[0] = format!("Runs counted on: {}", header.device.name);
    let headings =
        [&["GPU", "set-up", "shader"][..], &FIGURES.map(|(name, _)| name), &["runs"]].concat();
    let mut table = Table::new(&headings, 3);
    table.detail_columns = &["runs"];
    for target in targets {
        for setup in &target.setups {
            for shader in &setup.shaders {
                let mut row = vec![target.gpu.clone(), setup.label.clone(), shader.stage.clone()];
                row.extend(
                    shader
                        .figures()
                        .into_iter()
                        .chain([shader.runs])
                        .map(|figure| or_none(figure, count)),
                );
                table.rows.push(row);
            }
        }
    }
    report.tables.push(table.without_empty_columns());
    report.notes.extend(targets.iter().filter_map(whose_compiler));
    report.notes.push("An estimate is instructions × runs. It is not a time: it leaves out memory, textures and fixed costs.".into());
    report.findings = targets.iter().flat_map(|target| sentences(experiment, target)).collect();
    report
}

fn whose_compiler(target: &Target) -> Option<String> {
    let sources = target.setups.first()?.shaders.first()?.sources();
    let units: Vec<&str> = sources[1..4].iter().flatten().copied().collect();
    let caution = if target.ships_with_it { "" } else { " Its maker's own compiler will differ." };
    Some(format!(
        "{}: {}, whose units are {}.{caution}",
        target.gpu,
        target.driver.as_ref()?,
        units.join(", ")
    ))
}

fn sentences(experiment: &Experiment, target: &Target) -> Vec<String> {
    if let Some(error) = &target.error {
        return vec![format!("{}: {error}", target.title)];
    }
    let first = experiment.first().phrase();
    let mut lines = Vec::new();
    for (entry, setup) in experiment.entries().zip(&target.setups).skip(1) {
        let Some(estimate) = setup.estimate else { continue };
        let even = setup.break_even_px.map(|pixels| {
            format!(" They break even at about {} pixels a triangle.", number(pixels))
        });
        lines.push(format!(
            "{}: {} runs an estimated {estimate:.2}× the instructions of {first}.{}",
            target.title,
            entry.phrase(),
            even.unwrap_or_default()
        ));
    }
    lines
}

/// Every shader's disassembly, under a heading.
pub fn disassembly(targets: &[Target]) -> String {
    let mut text = String::new();
    for target in targets {
        for setup in &target.setups {
            for shader in &setup.shaders {
                let heading = format!("{}, {}, {}", target.gpu, setup.label, shader.stage);
                let code = shader.isa.as_deref().unwrap_or("This driver gives no disassembly.");
                text += &format!(
                    "==== {}\n{}\n\n",
                    printable(&heading),
                    printable_lines(&code.trim_end().replace('\t', "    "))
                );
            }
        }
    }
    text
}
