//! The `shadelab` program: parse the flags, call the library, print.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
