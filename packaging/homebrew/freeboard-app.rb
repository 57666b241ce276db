# The cask: the app, with the command line on PATH.
cask "freeboard-app" do
  arch arm: "aarch64", intel: "x64"

  version "@VERSION@"
  sha256 arm:   "<sha256 of Freeboard_@VERSION@_aarch64.dmg>",
         intel: "<sha256 of Freeboard_@VERSION@_x64.dmg>"

  url "@REPOSITORY@/releases/download/v#{version}/Freeboard_#{version}_#{arch}.dmg"
  name "Freeboard"
  desc "Shows how near each coding-agent session is to compaction"
  homepage "@REPOSITORY@"

  depends_on macos: :ventura

  app "Freeboard.app"
  binary "#{appdir}/Freeboard.app/Contents/MacOS/freeboard"

  uninstall quit: "app.freeboard.tray"

  zap trash: [
    "~/Library/Application Support/Freeboard",
    "~/Library/Caches/app.freeboard.tray",
    "~/Library/LaunchAgents/Freeboard.plist",
    "~/Library/WebKit/app.freeboard.tray",
  ]

  caveats "Freeboard is not notarised: at its first start, choose Open Anyway in System Settings, Privacy & Security."
end
