# The scripted agent: notes the call and its prompt, then runs the test's script for this step, if there is one.
echo "$MAESTRO_TASK $MAESTRO_STEP" >> "$SHARED/calls"
# Which call of this step for this task it is, from 1.
CALL=$(grep -c -x "$MAESTRO_TASK $MAESTRO_STEP" "$SHARED/calls")
PROMPT="$SHARED/prompt.$MAESTRO_TASK.$MAESTRO_STEP.$CALL"
cat > "$PROMPT"

approve() { echo '{"verdict": "approve", "summary": "fine", "findings": []}'; }
reject() {
    printf '{"verdict": "reject", "summary": "not yet", "findings": [{"severity": "must_fix", "problem": "%s"}]}\n' "$1"
}
# Says that it has come this far, and stays until the test lets it go on.
hold() {
    : > "$SHARED/reached.$1"
    until [ -e "$SHARED/released.$1" ]; do sleep 0.02; done
}

script="$(dirname "$0")/steps/$MAESTRO_STEP"
case $MAESTRO_STEP in *-review) [ -e "$script" ] || script="$(dirname "$0")/steps/review" ;; esac
if [ -e "$script" ]; then
    . "$script"
    exit
fi
case $MAESTRO_STEP in
    execute) echo "call $CALL" > "task-$MAESTRO_TASK.txt" && echo "Wrote a file." ;;
    *-review) approve ;;
    *) echo "no script for $MAESTRO_STEP" >&2 && exit 1 ;;
esac
