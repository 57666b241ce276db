# The formula: the command line alone.
class Freeboard < Formula
  desc "Shows how near each coding-agent session is to compaction"
  homepage "@REPOSITORY@"
  version "@VERSION@"
  license "MIT"

  on_macos do
    on_arm do
      url "@REPOSITORY@/releases/download/v@VERSION@/freeboard-@VERSION@-aarch64-darwin.tar.gz"
      sha256 "<sha256 of freeboard-@VERSION@-aarch64-darwin.tar.gz>"
    end
    on_intel do
      url "@REPOSITORY@/releases/download/v@VERSION@/freeboard-@VERSION@-x86_64-darwin.tar.gz"
      sha256 "<sha256 of freeboard-@VERSION@-x86_64-darwin.tar.gz>"
    end
  end

  on_linux do
    on_arm do
      url "@REPOSITORY@/releases/download/v@VERSION@/freeboard-@VERSION@-aarch64-linux.tar.gz"
      sha256 "<sha256 of freeboard-@VERSION@-aarch64-linux.tar.gz>"
    end
    on_intel do
      url "@REPOSITORY@/releases/download/v@VERSION@/freeboard-@VERSION@-x86_64-linux.tar.gz"
      sha256 "<sha256 of freeboard-@VERSION@-x86_64-linux.tar.gz>"
    end
  end

  def install
    bin.install "freeboard"
    man1.install "manual/freeboard.1"
    bash_completion.install "manual/freeboard.bash" => "freeboard"
    zsh_completion.install "manual/freeboard.zsh" => "_freeboard"
    fish_completion.install "manual/freeboard.fish"
  end

  def caveats
    "Run `freeboard install` to add the hooks, and `freeboard uninstall` before you remove Freeboard."
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/freeboard --version")
  end
end
