#!/bin/sh
# Runs every tests/*_test.sh.
passed=0
failed=0

# expect OUTPUT COMMAND...
expect() {
    wanted=$1
    shift
    got=$("$@")
    if [ "$got" = "$wanted" ]; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAIL $*: expected '$wanted', got '$got'"
    fi
}

for file in tests/*_test.sh; do
    . "./$file"
done
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
