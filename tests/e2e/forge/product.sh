# A scripted product for forge to build. Each module has the items NAME-1 and NAME-2, each a shell function with a test.
# A test's script for a step can set these before it calls the step's function.
: "${MODULES:=core}" "${SEARCHES:=}"
MODULE=$(sed -n 's/^- Module: \([a-z0-9]*\).*/\1/p' "$PROMPT")
joined() { tr '\n' ',' | sed 's/,$//'; }

clarify() {
    echo '{"questions": [{"question": "Which currency?", "recommended": "None"}], "searches": ['"$SEARCHES"'], "gaps": null,
        "features": ["Split a bill", "'"${1:-Show the shares}"'"], "scenarios": null, "conclusion": "Keep it small."}'
}

design() {
    names=$(printf '"%s"\n' $MODULES | joined)
    printf '{"architecture": "# Bills\\n\\n%s", "modules": [%s], "verify": "sh test.sh", "setup": null}\n' "${1:-Shell.}" "$names"
}

item() {
    printf '{"id": "%s-%s", "description": "Write %s_%s.", "deps": null, "files": ["%s/%s*"%s], "interfaces": ["%s_%s()"]}' \
        "$1" "$2" "$1" "$2" "$1" "$2" "$3" "$1" "$2"
}

# The first module also owns the test runner, unless the repository has one.
breakdown() {
    [ -e test.sh ] || runner=', "test.sh"'
    printf '{"modules": [%s]}\n' "$(for name in $MODULES; do
        echo "{\"name\": \"$name\", \"deps\": null, \"tasks\": [$(item "$name" 1 "$runner"), $(item "$name" 2)]}"
        runner=
    done | joined)"
}

records() {
    mkdir -p docs/decisions docs/test-results
    echo "Task $MAESTRO_TASK, call $CALL." >> "docs/decisions/$MODULE.md"
    printf '{"tasks": [%s]}\n' "$(for n in 1 2; do
        echo "{\"id\": \"$MODULE-$n\", \"passed\": 1, \"failed\": 0, \"scenarios\": [{\"name\": \"it answers\", \"passed\": true}]}"
    done | joined)" > "docs/test-results/$MODULE.json"
}

implement() {
    mkdir -p "$MODULE"
    [ -e test.sh ] || echo 'for test in */*_test.sh; do sh "$test" || exit 1; echo "ran $test"; done' > test.sh
    [ -e .gitignore ] || echo '*.log' > .gitignore
    for n in 1 2; do
        echo "${MODULE}_$n() { echo $n; }" > "$MODULE/$n.sh"
        echo ". ./$MODULE/$n.sh; [ \"\$(${MODULE}_$n)\" = $n ] || { echo wrong answer; exit 1; }" > "$MODULE/${n}_test.sh"
    done
    records
}

# With no arguments it approves. Otherwise: severity, problem and item, for each finding.
verdict() {
    case $MAESTRO_STEP in
        module-review) axes='correctness tests security maintainability performance interfaces' ;;
        system-review)
            axes='llm context tools constraints verification correction'
            traces=$(sed -n 's/^- \(.*\)/{"feature": "\1", "evidence": "core"}/p' docs/features.md | joined)
            ;;
    esac
    findings=$(while [ $# -gt 0 ]; do
        echo "{\"severity\": \"$1\", \"problem\": \"$2\", \"task\": \"$3\", \"file\": null, \"line\": null}"
        shift 3
    done | joined)
    [ -z "$axes" ] || more=", \"axes\": {$(printf '"%s": "Scripted."\n' $axes | joined)}"
    [ -z "$traces" ] || more="$more, \"features\": [$traces]"
    printf '{"verdict": "approve", "summary": "Read.", "findings": [%s]%s}\n' "$findings" "$more"
}

# Which task of this step it is, from 1.
round() { grep " $MAESTRO_STEP\$" "$SHARED/calls" | sort -u | wc -l; }
