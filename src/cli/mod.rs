//! The command line.

mod arguments;
mod commands;
mod flags;
mod session;
mod terminal;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use ash::vk;
use clap::{CommandFactory, Parser};
use shadelab::gpu::validation::ValidationLog;

use self::arguments::{Cli, Command};
use self::session::Session;

/// An error in how the program was called, which exits with 2.
#[derive(Debug)]
struct Usage(String);

impl std::fmt::Display for Usage {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

fn usage(error: impl std::fmt::Display) -> anyhow::Error {
    anyhow::Error::msg(Usage(format!("{error:#}")))
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let log = cli.validate.then(ValidationLog::default);
    // By the time `run` returns, all of Vulkan is torn down, so leaks are counted too.
    let result = run(cli, log.clone()).and_then(|()| {
        let messages = log.map_or(0, |log| log.count());
        ensure!(messages == 0, "the validation layer reported {messages} problems");
        Ok(())
    });
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::note(&format!("error: {}", explain(&error)));
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

fn explain(error: &anyhow::Error) -> String {
    match error.downcast_ref() {
        Some(&vk::Result::ERROR_DEVICE_LOST) => {
            "the device was lost: its driver reset or crashed, so nothing \
            was measured. A smaller --size or mesh, or a model without a long loop, may avoid it"
                .into()
        }
        _ => format!("{error:#}"),
    }
}

fn run(cli: Cli, log: Option<ValidationLog>) -> Result<()> {
    let session = Session { device: cli.device, log };
    let Some(command) = cli.command else {
        return commands::view(&session, &cli.view, true);
    };
    if cli.view != Default::default() {
        return Err(usage(
            "flags go after the command, as in `shadelab render --mesh knot -o knot.png`",
        ));
    }
    match command {
        Command::View(arguments) => commands::view(&session, &arguments, false),
        Command::Render(arguments) => commands::render(&session, &arguments),
        Command::Bench(arguments) => commands::bench(&session, &arguments),
        Command::Sweep(arguments) => commands::sweep(&session, &arguments),
        Command::Diff(arguments) => commands::diff(&session, &arguments),
        Command::Advise(arguments) => commands::advise(&session, &arguments),
        Command::Brdf(arguments) => commands::brdf(&session, &arguments),
        Command::Devices { json } => commands::devices(&session, json.as_deref()),
        Command::Model { name } => commands::model(&name),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "shadelab", &mut script);
            terminal::print(&script)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_device_is_said_plainly_and_other_errors_keep_their_causes() {
        let lost = anyhow::Error::new(vk::Result::ERROR_DEVICE_LOST).context("cannot submit");
        assert!(explain(&lost).starts_with("the device was lost"));
        assert_eq!(explain(&anyhow::anyhow!("cause").context("task")), "task: cause");
    }
}
