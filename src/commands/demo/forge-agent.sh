#!/bin/sh
# The forge demo's agent. It is a script and no model: it gives fixed answers, and makes one mistake for a review to catch.
set -eu
cat >/dev/null
module=${MAESTRO_MODULE:-}

# Takes long enough for a person to follow.
think() { sleep 0.15; }

write() {
    echo "Write $1"
    mkdir -p "$(dirname "$1")"
    cat >"$1"
    think
}

clarify() {
    cat <<'END'
{"questions": [{"question": "Who gets a cent that cannot be divided?", "recommended": "The first people named"}],
 "features": ["Split an amount among named people, in shares that add up to the cent",
              "Refuse a malformed amount, and say what was wrong"],
 "scenarios": ["Trigger: dinner ends. Action: bills 100 ann bob cy. Success: three shares that total 100.00. Failure: a typo in the amount prints an error."],
 "conclusion": "Friends want to settle a bill at the table. A calculator leaves cents over, and apps want accounts. One command gives exact shares. Nothing is stored."}
END
}

design() {
    cat <<'END'
{"architecture": "# bills\n\nPOSIX shell, with no dependencies. Amounts are whole cents everywhere inside.\n\n| Module | Files | Interface |\n| --- | --- | --- |\n| money | `lib/money.sh`, `test.sh` | `to_cents AMOUNT`, `from_cents CENTS` |\n| shares | `lib/shares.sh` | `split_cents TOTAL COUNT` prints a share a line |\n| cli | `bills` | `bills AMOUNT NAME...`; bad input exits 2 |\n",
 "modules": ["money", "shares", "cli"], "verify": "sh test.sh"}
END
}

breakdown() {
    cat <<'END'
{"modules": [
 {"name": "money", "tasks": [
  {"id": "money-1", "description": "A runner for tests/*_test.sh that fails when a check does.", "files": ["test.sh"]},
  {"id": "money-2", "description": "Read and print amounts. 12.5 is 1250 cents; 1.234 is refused.", "deps": ["money-1"],
   "files": ["lib/money.sh", "tests/money_test.sh"], "interfaces": ["to_cents AMOUNT", "from_cents CENTS"]}]},
 {"name": "shares", "deps": ["money"], "tasks": [
  {"id": "shares-1", "description": "Split cents into shares that add up to the total.",
   "files": ["lib/shares.sh", "tests/shares_test.sh"], "interfaces": ["split_cents TOTAL COUNT"]}]},
 {"name": "cli", "deps": ["money", "shares"], "tasks": [
  {"id": "cli-1", "description": "The command, its errors and its README.", "files": ["bills", "README.md", "tests/cli_test.sh"]}]}]}
END
}

# Leaves the module's two records, with the count from a real run of its tests.
record() {
    count=$(sh test.sh | grep -c "^ok tests/${module}_test.sh")
    echo "$1" | write "docs/decisions/$module.md"
    shift
    for id; do printf '{"id": "%s", "passed": %s, "failed": 0, "scenarios": []}\n' "$id" "$count"; done |
        paste -sd, - | sed 's/.*/{"tasks": [&]}/' | write "docs/test-results/$module.json"
}

build_money() {
    echo '*.log' | write .gitignore
    write test.sh <<'END'
#!/bin/sh
status=0
expect() {
    wanted=$1
    shift
    found=$("$@" 2>&1 | paste -sd' ' -)
    if [ "$found" = "$wanted" ]; then echo "ok $file: $*"; else echo "FAILED $file: $* gave $found"; status=1; fi
}
for file in tests/*_test.sh; do . "./$file"; done
exit $status
END
    write tests/money_test.sh <<'END'
. ./lib/money.sh

expect 1250 to_cents 12.5
expect 8 to_cents 0.08
expect 'not an amount: 1.234' to_cents 1.234
expect 3.05 from_cents 305
END
    write lib/money.sh <<'END'
to_cents() {
    printf '%s\n' "$1" | grep -Eqx '[0-9]{1,7}(\.[0-9]{1,2})?' || { echo "not an amount: $1" >&2; return 2; }
    echo "$1" | awk -F. '{ print $1 * 100 + substr($2 "00", 1, 2) }'
}

from_cents() {
    printf '%d.%02d\n' $(($1 / 100)) $(($1 % 100))
}
END
    record 'Amounts are read as text, so no floating point touches them.' money-1 money-2
}

build_shares() {
    if [ ! -f lib/shares.sh ]; then
        extra='' check=''
    else
        extra=' + (person < $1 % $2)' check="expect '334 333 333' split_cents 1000 3"
    fi
    write tests/shares_test.sh <<END
. ./lib/shares.sh

expect '500 500' split_cents 1000 2
$check
END
    write lib/shares.sh <<END
split_cents() {
    person=0
    while [ "\$person" -lt "\$2" ]; do
        echo \$((\$1 / \$2$extra))
        person=\$((person + 1))
    done
}
END
    record "Shares are whole cents.${check:+ Leftover cents go to the first people.}" shares-1
}

build_cli() {
    write tests/cli_test.sh <<'END'
expect 'ann 33.34 bob 33.33 cy 33.33' sh bills 100 ann bob cy
expect 'not an amount: ten' sh bills ten ann
expect 'usage: bills AMOUNT NAME...' sh bills 10
END
    write bills <<'END'
#!/bin/sh
. "$(dirname "$0")/lib/money.sh"
. "$(dirname "$0")/lib/shares.sh"

[ $# -ge 2 ] || { echo 'usage: bills AMOUNT NAME...' >&2; exit 2; }
total=$(to_cents "$1") || exit
shift
for share in $(split_cents "$total" $#); do
    printf '%s %s\n' "$1" "$(from_cents "$share")"
    shift
done
END
    printf '# bills\n\nSplit a bill with `sh bills 100 ann bob cy`. Test with `sh test.sh`.\n' | write README.md
    record 'Errors go to stderr, and exit 2.' cli-1
}

# An answer with the same stated limit for each axis: a script reads nothing.
verdict() {
    axes=$(for axis in $3; do printf '"%s": "A scripted review, which examines nothing here."\n' "$axis"; done | paste -sd, -)
    printf '{"verdict": "%s", "summary": "A scripted review.", "findings": [%s], "axes": {%s}%s}\n' "$1" "$2" "$axes" "${4:-}"
}

review_module() {
    axes='correctness tests security maintainability performance interfaces'
    if [ "$module" = shares ] && [ "$(. ./lib/shares.sh && split_cents 1000 3 | head -n 1)" != 334 ]; then
        verdict reject '{"severity": "must_fix", "task": "shares-1", "file": "lib/shares.sh", "line": 4,
            "problem": "10.00 among three gives 3.33 each, so a cent is lost. Give leftover cents to the first people."}' "$axes"
    else
        verdict approve '' "$axes"
    fi
}

review_system() {
    verdict approve '' 'llm context tools constraints verification correction' ', "features": [
        {"feature": "Split an amount among named people, in shares that add up to the cent", "evidence": "lib/shares.sh; tests/cli_test.sh"},
        {"feature": "Refuse a malformed amount, and say what was wrong", "evidence": "lib/money.sh; tests/money_test.sh"}]'
}

case $MAESTRO_STEP in
implement) "build_$module" ;;
*)
    think
    case $MAESTRO_STEP in
    clarify | design | breakdown) "$MAESTRO_STEP" ;;
    module-review) review_module ;;
    system-review) review_system ;;
    *) verdict approve '' '' ;;
    esac
    ;;
esac
