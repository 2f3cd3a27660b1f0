#!/bin/sh
# The demo's agent. It is a script and no model: it writes fixed code, with two mistakes for Maestro to catch.
set -eu
cat >/dev/null

# Names an action, and takes long enough over it for a person to read.
act() {
    echo "$1"
    sleep 0.75
}

write() {
    act "Write $1"
    cat >"$1"
}

add_slugify() {
    write src/slugify.sh <<'END'
slugify() {
    printf '%s\n' "$1" | tr '[:upper:]' '[:lower:]' | sed 's/[^a-z0-9]\{1,\}/-/g; s/^-//; s/-$//'
}
END
    write tests/slugify_test.sh <<'END'
. ./src/slugify.sh

expect 'hello-world' slugify 'Hello, World!'
expect 'a-b' slugify '  a  b  '
END
}

add_leap_year() {
    act 'Read tests/upper_test.sh'
    write src/leap_year.sh <<'END'
is_leap_year() {
    if [ $(($1 % 4)) -eq 0 ]; then echo yes; else echo no; fi
}
END
    write tests/leap_year_test.sh <<'END'
. ./src/leap_year.sh

expect yes is_leap_year 2024
expect no is_leap_year 2023
expect no is_leap_year 1900
expect yes is_leap_year 2000
END
}

mend_leap_year() {
    act 'Read the failing test: 1900 is not a leap year'
    write src/leap_year.sh <<'END'
is_leap_year() {
    if [ $(($1 % 4 == 0 && ($1 % 100 != 0 || $1 % 400 == 0))) -eq 1 ]; then echo yes; else echo no; fi
}
END
}

add_repeat() {
    act 'Read src/upper.sh'
    act 'Read tests/upper_test.sh'
    write src/repeat.sh <<'END'
repeat() {
    count=$1
    while [ $((count -= 1)) -ge 0 ]; do eval "printf %s $2"; done
    echo
}
END
    write tests/repeat_test.sh <<'END'
. ./src/repeat.sh

expect 'ababab' repeat 3 ab
END
}

mend_repeat() {
    act 'Read the finding: eval runs the text as code'
    write src/repeat.sh <<'END'
repeat() {
    count=$1
    while [ $((count -= 1)) -ge 0 ]; do printf %s "$2"; done
    echo
}
END
    act 'Edit tests/repeat_test.sh'
    cat >>tests/repeat_test.sh <<'END'
expect '$(date)' repeat 1 '$(date)'
END
}

add_kit() {
    write src/kit.sh <<'END'
#!/bin/sh
for name in slugify leap_year repeat; do
    . "$(dirname "$0")/$name.sh"
done
case ${1-} in
slugify | is_leap_year | repeat) "$@" ;;
*) echo 'usage: kit.sh slugify TEXT | is_leap_year YEAR | repeat COUNT TEXT' >&2 && exit 2 ;;
esac
END
    write tests/kit_test.sh <<'END'
expect 'it-works' sh src/kit.sh slugify 'It works'
expect no sh src/kit.sh is_leap_year 2100
expect '---' sh src/kit.sh repeat 3 -
END
}

add_initials() {
    write src/initials.sh <<'END'
initials() {
    for word in $1; do printf '%.1s' "$word"; done
    echo
}
END
    write tests/initials_test.sh <<'END'
. ./src/initials.sh

expect 'MVP' initials 'Minimum Viable Product'
END
}

mend_initials() {
    act 'A script cannot read your reason, so it adds a test'
    echo "expect 'AB' initials ' A  B '" >>tests/initials_test.sh
}

# verdict VERDICT SUMMARY [FINDING]
verdict() {
    printf '```json\n{"verdict": "%s", "summary": "%s", "findings": [%s]}\n```\n' "$1" "$2" "${3-}"
}

case $MAESTRO_TASK in
1) name=slugify ;;
2) name=leap_year ;;
3) name=repeat ;;
4) name=kit ;;
*) name=initials ;;
esac

case $MAESTRO_STEP in
execute)
    act 'Read README.md'
    if [ -e "src/$name.sh" ]; then "mend_$name"; else "add_$name"; fi
    ;;
code-review)
    act "Read src/$name.sh"
    act "Read tests/${name}_test.sh"
    [ $name != initials ] ||
        finding='{"severity": "suggestion", "file": "src/initials.sh", "line": 2, "problem": "a * in the text expands to file names"}'
    verdict approve 'It does what the task asks, and has tests.' "${finding-}"
    ;;
security-review)
    act "Read src/$name.sh"
    act 'Search for eval'
    if grep -q eval "src/$name.sh"; then
        verdict reject 'The text is run as code.' \
            '{"severity": "must_fix", "file": "src/repeat.sh", "line": 3, "problem": "eval runs any command in the text"}'
    else
        verdict approve 'No input is run as code.'
    fi
    ;;
esac
