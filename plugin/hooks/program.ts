// Written by Freeboard.
export const program: string[] = ["/bin/sh","-c","PATH=\"$PATH:$HOME/.local/bin:$HOME/.cargo/bin:/opt/homebrew/bin:/usr/local/bin:/Applications/Freeboard.app/Contents/MacOS\"; exec freeboard \"$@\"","freeboard"];
