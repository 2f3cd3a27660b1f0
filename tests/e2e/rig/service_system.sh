# Stands in for systemctl and launchctl. It starts what the service's file says, with no other variable.
echo "$*" >> "$SHARED/asked"
[ ! -e "$SHARED/no-session" ] || { echo "Failed to connect to bus" >&2; exit 1; }

is_running() { [ -e "$SHARED/main.pid" ] && kill -0 "$(cat "$SHARED/main.pid")" 2> /dev/null; }
stop() {
    ! is_running || kill "$(cat "$SHARED/main.pid")"
    while is_running; do sleep 0.01; done
}
# The variables, then the command line, a word to a line.
words() {
    unit="$HOME/.config/systemd/user/maestro.service"
    if [ -e "$unit" ]; then
        for key in Environment ExecStart; do sed -n "s/%%/%/g; s/^$key=//p" "$unit"; done | xargs -n 1 printf '%s\n'
    else
        sed -n 's|.*<key>\([A-Z_]*\)</key><string>\(.*\)</string>|\1=\2|p' "$HOME"/Library/LaunchAgents/* | sed 's/&amp;/\&/g'
        grep '<array>' "$HOME"/Library/LaunchAgents/* | grep -o '<string>[^<]*' | cut -c 9-
    fi
}
start() {
    set -f; IFS='
'
    # Under a parent that stays to reap it.
    (env -i HOME="$HOME" SHARED="$SHARED" $(set +f; unset IFS; words) & echo $! > "$SHARED/new.pid"; wait) < /dev/null > /dev/null 2>&1 &
    until [ -s "$SHARED/new.pid" ]; do sleep 0.01; done
    mv "$SHARED/new.pid" "$SHARED/main.pid"
}

[ "$1" != --user ] || shift
case $1 in
    restart | kickstart) stop; start ;;
    bootstrap) : > "$SHARED/loaded"; start ;;
    disable | bootout) stop; rm -f "$SHARED/loaded" ;;
    is-active) is_running ;;
    print) [ -e "$SHARED/loaded" ] && { ! is_running || echo "state = running"; } ;;
esac
