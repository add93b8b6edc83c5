//! The command line.

mod arguments;
mod commands;
mod flags;
mod outputs;
mod plans;
mod session;
mod terminal;

use anyhow::{Result, ensure};
use ash::vk;
use clap::{CommandFactory, Parser};
use shadelab::gpu::validation::ValidationLog;
use shadelab::options::{Usage, usage};

use self::arguments::{Cli, Command};
use self::session::Session;

/// The exit status of a `compare` in which a set-up did not keep to a limit.
const GATE_FAILED: u8 = 3;

/// Runs the program, and returns its exit status.
pub fn main() -> u8 {
    let cli = Cli::parse();
    let log = cli.validate.then(ValidationLog::default);
    // By the time `run` returns, all of Vulkan is torn down, so leaks are counted too.
    let result = run(cli, log.clone()).and_then(|status| {
        let messages = log.map_or(0, |log| log.count());
        ensure!(messages == 0, "the validation layer reported {messages} problems");
        Ok(status)
    });
    match result {
        Ok(status) => status,
        Err(error) => {
            terminal::note(&format!("error: {}", explain(&error)));
            if error.is::<Usage>() { 2 } else { 1 }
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

fn run(cli: Cli, log: Option<ValidationLog>) -> Result<u8> {
    let session = Session { device: cli.device, log };
    let Some(command) = cli.command else {
        return commands::view(&session, &cli.view, true).map(|()| 0);
    };
    if cli.view != Default::default() {
        return Err(usage(
            "flags go after the command, as in `shadelab render --mesh knot -o knot.png`",
        ));
    }
    let done = match command {
        Command::Compare(arguments) => {
            return commands::compare(&session, &arguments)
                .map(|passed| if passed { 0 } else { GATE_FAILED });
        }
        Command::View(arguments) => commands::view(&session, &arguments, false),
        Command::Render(arguments) => commands::render(&session, &arguments),
        Command::Bench(arguments) => commands::bench(&session, &arguments),
        Command::Sweep(arguments) => commands::sweep(&session, &arguments),
        Command::Diff(arguments) => commands::diff(&session, &arguments),
        Command::Advise(arguments) => commands::advise(&session, &arguments),
        Command::Inspect(arguments) => commands::inspect(&session, &arguments),
        Command::CompileForInspect => commands::compile_for_inspect(&session),
        Command::Brdf(arguments) => commands::brdf(&session, &arguments),
        Command::Devices { json } => commands::devices(&session, json.as_deref()),
        Command::Model { name } => commands::model(&name),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "shadelab", &mut script);
            terminal::print(&script)
        }
    };
    done.map(|()| 0)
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
