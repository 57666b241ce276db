#!/usr/bin/env bash
# shell.sh SHELL COMMAND...
#
# Runs COMMAND on a headless GNOME or KDE desktop from Debian 13, and exits with its status. `scripts/setup shells` makes
# the root that it runs in, with no network, a scratch home and a process namespace of its own. SHELL is one of:
#
#   gnome, gnome-x11     GNOME Shell with the AppIndicator extension, on Wayland or X11
#   gnome-stock          GNOME Shell on Wayland as it comes, with no tray
#   plasma, plasma-x11   KDE Plasma on Wayland or X11
#   plasma-150, -200     KDE Plasma on Wayland, scaled to that per cent
#   plasma-pure          KDE Plasma on Wayland with no XWayland
#
# A Wayland compositor runs as one window that fills an X server, so xdotool and import reach every desktop through
# DISPLAY. ~/session holds the variables that a program started from the desktop would have.
# The checkout is at /mnt, and only its target/ can be written.
set -euo pipefail

wait_for() { # DESCRIPTION COMMAND...
  local what=$1 deadline=$((SECONDS + 180))
  shift
  until "$@" >/dev/null 2>&1; do
    if ((SECONDS > deadline)); then
      echo "shell.sh: $what did not start" >&2
      tail -n 15 ~/*.log >&2
      exit 125
    fi
    sleep 0.3
  done
}

bus_has() {
  gdbus call --session -d org.freedesktop.DBus -o /org/freedesktop/DBus -m org.freedesktop.DBus.NameHasOwner "$1" |
    grep -q true
}

gnome() {
  export XDG_CURRENT_DESKTOP=GNOME MUTTER_DEBUG_DUMMY_MODE_SPECS=$size
  gsettings set org.gnome.shell welcome-dialog-last-shown-version 999
  install -D /dev/null ~/.local/share/gnome-shell/lock-warning-shown
  gsettings set org.gnome.desktop.interface enable-animations false
  gsettings set org.gnome.desktop.interface enable-hot-corners false
  [[ $shell == gnome-stock ]] || gsettings set org.gnome.shell enabled-extensions "['ubuntu-appindicators@ubuntu.com']"
  if [[ $shell == gnome-x11 ]]; then
    gnome-shell --x11 --sm-disable &>~/shell.log &
  else
    gnome-shell --wayland --nested --sm-disable &>~/shell.log &
  fi
  wait_for "GNOME Shell" grep -q "GNOME Shell started" ~/shell.log
  gdbus call --session -d org.gnome.Shell -o /org/gnome/Shell -m org.freedesktop.DBus.Properties.Set \
    org.gnome.Shell OverviewActive '<false>' >/dev/null
  gjs -m /usr/share/gnome-shell/org.gnome.Shell.Notifications &>~/notifications.log &
  if [[ $shell == gnome-x11 ]]; then
    env >~/session
  else
    env WAYLAND_DISPLAY=wayland-0 XAUTHORITY="$(echo "$XDG_RUNTIME_DIR"/.mutter-Xwaylandauth.*)" \
      DISPLAY="$(grep -oP 'Using public X11 display \K:\d+' ~/shell.log)" >~/session
  fi
}

plasma() {
  export XDG_CURRENT_DESKTOP=KDE KDE_SESSION_VERSION=6 KDE_FULL_SESSION=true QT_QUICK_BACKEND=software
  printf '[KDE]\nAnimationDurationFactor=0\n' >~/.config/kdeglobals
  # A full session gives GTK a whole factor for its windows, and leaves the rest of the scale to the font's size.
  local gtk=
  ((percent != 200)) || gtk='GDK_SCALE=2 GDK_DPI_SCALE=0.5'
  cat >~/start <<EOF
#!/bin/sh
[ $percent = 100 ] || kscreen-doctor output.1.scale.$((percent / 100)).$((percent % 100))
env $gtk >~/session
kded6 &
exec plasmashell
EOF
  chmod +x ~/start
  local nested=(--x11-display "$DISPLAY" --width "${size%x*}" --height "${size#*x}" --no-lockscreen --socket wayland-0)
  case $shell in
    plasma-x11) { "$(compgen -G "/usr/lib/*/libexec/kglobalacceld")" & kwin_x11 & ~/start & } &>~/shell.log ;;
    plasma-pure) env -u DISPLAY kwin_wayland "${nested[@]}" ~/start &>~/shell.log & ;;
    *) env -u DISPLAY kwin_wayland "${nested[@]}" --xwayland ~/start &>~/shell.log & ;;
  esac
  wait_for "Plasma" bus_has org.kde.plasmashell
}

if [[ ${1-} != --inside ]]; then
  project=$(realpath "$(dirname "$0")/../..")
  exec bwrap --ro-bind "$project/target/tools/shells" / --dev /dev --proc /proc --tmpfs /tmp --tmpfs /run --tmpfs /home \
    --ro-bind /sys /sys --ro-bind "$project" /mnt --bind "$project/target" /mnt/target --chdir /mnt \
    --unshare-user --uid 1000 --gid 1000 --unshare-net --unshare-pid --unshare-ipc --die-with-parent \
    --ro-bind-data 3 /etc/passwd --clearenv --setenv PATH /usr/bin /mnt/tests/rigs/shell.sh --inside "$@" \
    3<<<"user:x:1000:1000::/home/user:/bin/sh"
fi

shell=${2:?name a shell} percent=100
[[ $shell != *-[12]?0 ]] || percent=${shell#*-}
size=$((1280 * percent / 100))x$((860 * percent / 100))
export HOME=/home/user LANG=C.UTF-8 XDG_RUNTIME_DIR=/run/user DISPLAY=:50 NO_AT_BRIDGE=1 XDG_SESSION_TYPE=wayland
[[ $shell != *-x11 ]] || XDG_SESSION_TYPE=x11
mkdir -p ~/.config /run/user
chmod 700 /run/user
mkdir -m 1777 /tmp/.X11-unix

Xvfb "$DISPLAY" -screen 0 "${size}x24" -noreset &>~/xvfb.log &
# The shells ask for a system bus, and do without the services on it.
export DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/bus DBUS_SYSTEM_BUS_ADDRESS=unix:path=/run/system-bus
dbus-daemon --session --address="$DBUS_SYSTEM_BUS_ADDRESS" &>~/system-bus.log &
dbus-daemon --session --address="$DBUS_SESSION_BUS_ADDRESS" &>~/bus.log &
wait_for "the X server" xdpyinfo
wait_for "the bus" bus_has org.freedesktop.DBus

"${shell%%-*}"
wait_for "notifications" bus_has org.freedesktop.Notifications
[[ $shell == gnome-stock ]] || wait_for "the tray" bus_has org.kde.StatusNotifierWatcher
"${@:3}"
