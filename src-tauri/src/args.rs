//! The app's command-line flags.

use clap::Parser;

/// Shows how near each coding-agent session is to compaction.
#[derive(Clone, Copy, Default, Parser)]
#[command(version)]
pub struct Args {
    /// Play invented sessions in a scratch folder, leaving your own sessions and settings alone
    #[arg(long)]
    pub demo: bool,
    /// Open the window at once
    #[arg(long, conflicts_with = "background")]
    pub open: bool,
    /// Start quietly, as at login: give the tray time to appear, and skip the welcome
    #[arg(long)]
    pub background: bool,
    /// Draw the popout in a webview, as on macOS and Windows
    #[arg(long, hide = true)]
    pub web_popout: bool,
}
