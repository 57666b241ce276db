//! The manual page and the shells' completions, made from the argument definitions.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

pub fn completions(mut command: Command, shell: Shell) -> Result<String> {
    let mut text = Vec::new();
    clap_complete::generate(shell, &mut command, "freeboard", &mut text);
    Ok(String::from_utf8(text)?)
}

/// The files that a package installs beside the program.
pub fn write_all(command: Command, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
        fs::write(
            folder.join(format!("freeboard.{shell}")),
            completions(command.clone(), shell)?,
        )?;
    }
    Ok(fs::write(folder.join("freeboard.1"), page(command)?)?)
}

/// One page for all commands.
fn page(mut command: Command) -> Result<Vec<u8>> {
    let man = Man::new(command.clone());
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_extra_section(&mut page)?;
    command.build();
    writeln!(page, ".SH COMMANDS")?;
    for inner in command
        .get_subcommands_mut()
        .filter(|inner| !inner.is_hide_set() && inner.get_name() != "help")
    {
        let mut roff = Roff::new();
        roff.control("SS", [inner.get_name()]).control("nf", []);
        roff.text([roman(inner.render_help().to_string())])
            .control("fi", [])
            .to_writer(&mut page)?;
    }
    Ok(page)
}
